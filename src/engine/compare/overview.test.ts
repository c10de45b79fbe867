import { expect, test } from "vitest";
import { overviewOf } from "./overview.ts";

const rule = (host, path) => ({ host, http: { paths: [{ path }] } });

test("lists the addresses of ingresses and of link annotations, and no other scheme", () => {
  const annotations = {
    "link.argocd.argoproj.io/docs": "https://docs.example.invalid",
    "link.argocd.argoproj.io/other": "javascript:void(0)",
  };
  const ingress = {
    apiVersion: "networking.k8s.io/v1",
    kind: "Ingress",
    metadata: { name: "web", annotations },
    spec: {
      tls: [{ hosts: ["*.example.invalid"] }],
      rules: [rule("shop.example.invalid", "/cart"), rule("plain.invalid", "/"), rule("*.invalid", "/")],
    },
  };
  expect(overviewOf(ingress)).toEqual({
    externalURLs: ["http://plain.invalid/", "https://docs.example.invalid", "https://shop.example.invalid/cart"],
  });
});

test("marks an app of apps", () => {
  const child = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "child" } };
  expect(overviewOf(child)).toEqual({ isAppOfApps: true });
});
