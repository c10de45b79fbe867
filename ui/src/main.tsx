import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import "./kit/base.css";
import "./kit/layout.css";
import "./kit/display.css";
import "./kit/controls.css";
import { cache } from "./api/cache.ts";
import { BASE } from "./api/http.ts";
import { askingFirst, guardHistory } from "./kit/leaving.ts";
import { App } from "./shell/App.tsx";
import { applyStoredTheme } from "./shell/theme.ts";

applyStoredTheme();
guardHistory();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <Router base={BASE} aroundNav={askingFirst}>
        <App />
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
