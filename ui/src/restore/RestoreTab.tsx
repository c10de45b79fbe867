import type { ReactNode } from "react";
import { TERCET } from "../api/http.ts";
import type { SavedObjects } from "../api/types.ts";
import { useApp, usePart } from "../application/context.ts";
import { Copies } from "./Copies.tsx";

export default function RestoreTab(): ReactNode {
  const { id, may } = useApp();
  return <Copies id={id} query={usePart<SavedObjects>(TERCET, "/restore", false)} mayRestore={may.sync} />;
}
