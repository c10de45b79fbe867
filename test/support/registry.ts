import { createHash } from "node:crypto";
import { create } from "tar";
import { expect } from "vitest";
import type { Gitea } from "./gitea.ts";
import { scratch } from "./scratch.ts";

export const CHART_TYPES = {
  config: "application/vnd.cncf.helm.config.v1+json",
  layer: "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
};

export const pack = (files, folder: string) => create({ cwd: scratch(files), gzip: true }, [folder]).concat();
const digestOf = (content) => `sha256:${createHash("sha256").update(content).digest("hex")}`;

/** Fills Gitea's chart repository and OCI registry. */
export function packagesOf(gitea: Gitea) {
  async function upload(method: string, path: string, body, type = "application/octet-stream") {
    const headers = { authorization: gitea.authorization, "content-type": type };
    const response = await fetch(gitea.url + path, { method, headers, body });
    expect(response.status, await response.text()).toBe(201);
  }

  async function pushArtifact(name: string, tag: string, archive: Buffer, types: { config: string; layer: string }) {
    const blob = async (content, mediaType: string) => {
      await upload("POST", `/v2/tester/${name}/blobs/uploads?digest=${digestOf(content)}`, content);
      return { mediaType, digest: digestOf(content), size: content.length };
    };
    const mediaType = "application/vnd.oci.image.manifest.v1+json";
    const config = await blob(JSON.stringify({ name, version: tag }), types.config);
    const manifest = JSON.stringify({
      schemaVersion: 2,
      mediaType,
      config,
      layers: [await blob(archive, types.layer)],
    });
    await upload("PUT", `/v2/tester/${name}/manifests/${tag}`, manifest, mediaType);
    return digestOf(manifest);
  }

  return { upload, pushArtifact };
}
