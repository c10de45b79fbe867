import type { ReactNode } from "react";
import { useTitle } from "../kit/hooks.ts";
import { Preview } from "./Preview.tsx";
import { EXAMPLE } from "./preview.ts";
import "../application/application.css";

export default function PreviewPage(): ReactNode {
  useTitle("Preview a set");
  return (
    <div className="page">
      <h1>Preview a set</h1>
      <Preview manifest={EXAMPLE} />
    </div>
  );
}
