// Writes the JSON Schemas for editors from the schemas that Tercet checks Applications and sets with.
import { writeFileSync } from "node:fs";
import { editorSchema } from "./schema/editor-schema.ts";
import { setEditorSchema } from "./schema/set-schema.ts";

writeFileSync("schema/application.json", `${JSON.stringify(editorSchema(), null, 2)}\n`);
writeFileSync("schema/application-set.json", `${JSON.stringify(setEditorSchema(), null, 2)}\n`);
