// Hands notifications to their services. services/ has a file for each, and http.ts the one way in which they make a
// request. It decides nothing, and tries nothing twice. Load it with `await import`.
export { Courier } from "./courier.ts";
export { Undelivered } from "./http.ts";
