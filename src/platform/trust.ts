/** TLS options that trust these certificates, even an intermediate authority without its root, as Go's programs do. */
export const trusting = <T>(ca: T | undefined): { ca?: T; allowPartialTrustChain?: boolean } =>
  ca ? { ca, allowPartialTrustChain: true } : {};
