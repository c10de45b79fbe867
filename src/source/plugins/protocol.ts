import { Protocol } from "../../protobuf/index.ts";

const SERVICE = "plugin.ConfigManagementPluginService";

/** What a sidecar serves on its socket. A stream is one `metadata`, and then a gzipped tar archive in chunks. */
export const PLUGIN_SERVICE = new Protocol({
  messages: {
    Empty: "",
    Traits: "discovers:bool wantsGitCredentials:bool",
    Part: "metadata:Metadata file:File",
    Metadata: "appName appRelPath checksum size:int64 env:Variable[]",
    Variable: "name value",
    File: "chunk:bytes",
    Manifests: "manifests[]",
    Match: "isSupported:bool",
    Announcements: "parameters:Announcement[]",
    Announcement: "name title tooltip required:bool itemType collectionType string array[] map{}",
  },
  services: {
    [SERVICE]: {
      CheckPluginConfiguration: "Empty -> Traits",
      MatchRepository: "stream Part -> Match",
      GenerateManifest: "stream Part -> Manifests",
      GetParametersAnnouncement: "stream Part -> Announcements",
    },
  },
}).service(SERVICE);
