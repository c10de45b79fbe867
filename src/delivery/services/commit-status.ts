import { admitSources, requireProject } from "../../home/index.ts";
import { displayUrl, messageOf, TercetError } from "../../model/index.ts";
import type { StatusLetter } from "../../notify/index.ts";
import { accessFor, accessFrom, authorizationOf, parseGitUrl, withGitToken } from "../../source/index.ts";
import { Undelivered } from "../http.ts";
import { cut, type Tools } from "../service.ts";

const STATES = {
  github: { pending: "pending", success: "success", failure: "failure", replaced: "error" },
  gitlab: { pending: "running", success: "success", failure: "failed", replaced: "canceled" },
  gitea: { pending: "pending", success: "success", failure: "failure", replaced: "error" },
};

/** With the repository's own credentials, which go only to the API of the host that they are for. */
export async function commitStatus(letter: StatusLetter, { request, home }: Tools): Promise<void> {
  const { host, api, url, path, sha, project, context } = letter;
  admitSources(requireProject(home, project), [{ repoURL: letter.repoURL }]);
  const stored = { ...accessFor(url, project, home.repositories), ...parseGitUrl(url).login };
  const access = await withGitToken(url, stored).catch((error: unknown) =>
    Promise.reject(new Undelivered(messageOf(error))),
  );
  const token = access.password ?? access.bearerToken;
  if (!token) {
    const fix = "Register that address with a token that may write commit statuses.";
    throw new TercetError(`There is no token for ${displayUrl(url)}.`, { fix });
  }
  const status = {
    state: STATES[host][letter.state],
    description: cut(letter.message, 140),
    target_url: letter.link || undefined,
  };
  const sent = {
    access: accessFrom(url, access, api),
    // Gitea takes a password as well as a token in this form.
    headers: { authorization: authorizationOf(host === "gitea" ? access : { bearerToken: token }) },
  };
  if (host !== "gitlab") {
    await request({ ...sent, url: `${api}/repos/${path}/statuses/${sha}`, json: { ...status, context } });
    return;
  }
  // GitLab answers 400 to a status that is running already.
  const accepts = letter.state === "pending" ? [400] : [];
  await request({
    ...sent,
    url: `${api}/projects/${encodeURIComponent(path)}/statuses/${sha}`,
    json: { ...status, name: context },
    accepts,
  });
}
