import { cache } from "../../api/cache.ts";
import { ARGO, get, send } from "../../api/http.ts";
import type { AppProject } from "../../api/types.ts";

type Spec = AppProject["spec"];

export const PROJECTS = `${ARGO}/projects`;
export const projectUrl = (name: string): string => `${PROJECTS}/${encodeURIComponent(name)}`;
export const projectPath = (name: string): string => `/projects/${encodeURIComponent(name)}`;

/** The list, and each project's own page. */
export const renew = (): Promise<void> => cache.invalidateQueries({ queryKey: [PROJECTS] });

/** Changes the project as it is now. Its version goes along, so the server refuses if even that is out of date. */
export async function changeProject(name: string, change: (spec: Spec) => Spec): Promise<void> {
  try {
    const project = await get<AppProject>(projectUrl(name));
    await send("PUT", projectUrl(name), { project: { ...project, spec: change(project.spec) } });
  } finally {
    await renew();
  }
}
