import { RequestRefused } from "../../api/index.ts";
import type { AppProject } from "../../model/index.ts";
import { denied } from "../../service/index.ts";
import { route, type Route, type RouteRequest } from "../rest/route.ts";
import type { Directory } from "./directory.ts";
import { adding, requestedToken, sign } from "./tokens.ts";

type Listed = { iat: number; exp?: number; id?: string };

export function projectTokenRoutes(directory: Directory): Route[] {
  /** Argo CD lists a role's tokens twice, in the spec and in the status. The members of its groups may change them. */
  function changeTokens(
    { caller, identity, params: { name = "", role = "" } }: RouteRequest,
    change: (tokens: Listed[]) => Listed[],
  ): Promise<void> {
    const mayUpdate = caller.may("projects", "update", name);
    const check = (project: AppProject | undefined): void => {
      const groups = project?.spec.roles?.find((each) => each.name === role)?.groups ?? [];
      if (!mayUpdate && !groups.some((group) => identity?.groups.includes(group))) throw denied();
    };
    check(directory.project(name));
    return directory.changeProject(name, (project) => {
      check(project);
      const found = project?.spec.roles?.find((each) => each.name === role);
      if (!project || !found)
        throw new RequestRefused("missing", `The project "${name}" does not exist, or has no role "${role}".`);
      const all = [...(project.status?.jwtTokensByRole?.[role]?.items ?? []), ...(found.jwtTokens ?? [])];
      const items = change([...new Map(all.map((token) => [`${token.id} ${token.iat}`, token])).values()]);
      const roles = project.spec.roles?.map((each) => (each === found ? { ...each, jwtTokens: items } : each));
      return { spec: { roles }, status: { jwtTokensByRole: { [role]: { items } } } };
    });
  }

  async function create(request: RouteRequest): Promise<{ token: string }> {
    const token = requestedToken(request.json);
    await changeTokens(request, adding<Listed>({ ...token }, "role"));
    return { token: await sign(directory, { sub: `proj:${request.params.name}:${request.params.role}` }, token) };
  }

  async function remove(request: RouteRequest): Promise<object> {
    const wanted = request.search.get("id");
    await changeTokens(request, (tokens) =>
      tokens.filter(({ id, iat }) => (wanted ? id !== wanted : String(iat) !== request.params.iat)),
    );
    return {};
  }

  return [
    route("POST /api/v1/projects/:name/roles/:role/token", {}, create),
    route("DELETE /api/v1/projects/:name/roles/:role/token/:iat", {}, remove),
  ];
}
