import { type Json, objectsAt, stringAt } from "../../model/index.ts";
import { Fields, type Letter } from "../../notify/index.ts";
import { Undelivered } from "../http.ts";
import { ofRecipient, type Send } from "../service.ts";

const listIn = (part: Fields, name: string): Json[] => [part.json(name) ?? []].flat();
const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

export const teamsConnector: Send = async (letter, { request }) => {
  const { part, message } = letter;
  const facts = unlessEmpty(listIn(part, "facts"));
  const card = part.json("template") ?? {
    "@type": "MessageCard",
    context: "https://schema.org/extensions",
    title: part.text("title"),
    summary: part.text("summary"),
    text: part.text("text") || message,
    themeColor: part.optional("themeColor"),
    potentialAction: unlessEmpty(listIn(part, "potentialAction")),
    sections: unlessEmpty([...listIn(part, "sections"), ...(facts ? [{ facts }] : [])]),
  };
  const { text, status } = await request({ url: ofRecipient(letter, "recipientUrls"), json: card });
  // A connector reports its failures with 200. A workflow at such an address accepts with 202.
  if (status === 200 && text.trim() !== "1") throw new Undelivered("It did not accept the card.");
};

function adaptiveCard({ part, message }: Letter): object {
  const [title, text] = [part.text("title"), part.text("text") || message];
  const heading = {
    type: "TextBlock",
    text: title,
    size: "Large",
    weight: "Bolder",
    color: part.optional("themeColor"),
    wrap: true,
  };
  const factSets = [listIn(part, "facts"), ...listIn(part, "sections").map((each) => objectsAt(each, "facts"))]
    .filter(({ length }) => length > 0)
    .map((facts) => ({
      type: "FactSet",
      facts: facts
        .map((each) => new Fields(each))
        .map((fact) => ({ title: fact.text("name"), value: fact.text("value") })),
    }));
  const actions = listIn(part, "potentialAction").flatMap((action) => {
    const url = stringAt(action, "@type") === "OpenUri" && stringAt(action, "targets", 0, "uri");
    return url ? { type: "Action.OpenUrl", title: stringAt(action, "name"), url } : [];
  });
  const body = [...(title ? [heading] : []), ...(text ? [{ type: "TextBlock", text, wrap: true }] : []), ...factSets];
  return { type: "AdaptiveCard", version: "1.4", body, actions: unlessEmpty(actions) };
}

export const teamsWorkflow: Send = (letter, { request }) => {
  const content = letter.part.json("adaptiveCard") ?? adaptiveCard(letter);
  const attachments = [{ contentType: "application/vnd.microsoft.card.adaptive", content }];
  return request({ url: ofRecipient(letter, "recipientUrls"), json: { type: "message", attachments } });
};
