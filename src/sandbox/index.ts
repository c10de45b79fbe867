// A real control plane on loopback with a simulated node, for the tour, `tercet sandbox` and the tests.
// The controller and the server must not depend on it.
export { sandboxDown, sandboxStatus, sandboxUp } from "./background.ts";
export { createAuthority, issueCertificate, type KeyPair } from "./certificates.ts";
export { type ControlPlane, startControlPlane } from "./control-plane.ts";
export { kubeconfigText } from "./credentials.ts";
export { startSandbox } from "./sandbox.ts";
