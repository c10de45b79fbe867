import { randomUUID } from "node:crypto";
import { type Json, parseYaml, TercetError, valueAt } from "../../model/index.ts";
import { ofRecipient, type Send } from "../service.ts";

export const googleChat: Send = async (letter, { request }) => {
  const { part, message } = letter;
  const cardsIn = (name: string): Json[] | undefined =>
    part.text(name).trim() ? [parseYaml(part.text(name), `The template's ${name}`)].flat() : undefined;
  const [cards, cardsV2] = [cardsIn("cards"), cardsIn("cardsV2")?.map((card) => ({ cardId: randomUUID(), card }))];
  const address = ofRecipient(letter, "webhooks");
  const thread = new URLSearchParams({
    threadKey: part.text("threadKey"),
    messageReplyOption: "REPLY_MESSAGE_FALLBACK_TO_NEW_THREAD",
  });
  const url = part.text("threadKey") ? `${address}${address.includes("?") ? "&" : "?"}${String(thread)}` : address;
  const { json } = await request({ url, json: cards || cardsV2 ? { cards, cardsV2 } : { text: message } });
  if (json === undefined || valueAt(json, "error")) throw new TercetError("It did not accept the message.");
};
