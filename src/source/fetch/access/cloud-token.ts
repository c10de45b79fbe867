import type { RepositoryAccess } from "./lookup.ts";

/** The same access, with a cloud's credentials exchanged for the token that they stand for. A password goes first. */
export async function withCloudToken(
  url: string,
  access: RepositoryAccess,
  use: "git" | "registry",
): Promise<RepositoryAccess> {
  const { cloud } = access;
  if (!cloud || access.password || access.bearerToken) return access;
  const { cloudLogin } = await import("./cloud-login.ts");
  return { ...access, ...(await cloudLogin(url, cloud, access, use)) };
}
