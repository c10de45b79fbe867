import { stringAt } from "../../../model/index.ts";
import { flag, objectIn, text } from "../parameters.ts";
import { route } from "../route.ts";

const KEYS = "/api/v1/gpgkeys";

export const GPG_KEY_ROUTES = [
  route(`GET ${KEYS}`, {}, ({ gpgKeys }) => gpgKeys.list()),
  route(`GET ${KEYS}/:keyID`, {}, ({ gpgKeys, params: { keyID = "" } }) => gpgKeys.get(keyID)),
  route(`POST ${KEYS}`, { query: { upsert: flag } }, ({ gpgKeys, json, query }) =>
    gpgKeys.create(stringAt(objectIn(json), "keyData") ?? "", query),
  ),
  route(`DELETE ${KEYS}`, { query: { keyID: text } }, ({ gpgKeys, query }) => gpgKeys.delete(query.keyID ?? "")),
];
