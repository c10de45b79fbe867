// The tour of `tercet demo`, on a sandbox of its own. It uses the product as a user would, and only the CLI imports it.
export { runDemo } from "./demo.ts";
