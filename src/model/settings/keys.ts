// Every key of Argo CD's three ConfigMaps of settings, and Tercet's own. docs/settings.md is made from this table.
import { attempt } from "../attempt.ts";
import { type Json, valueAt } from "../json/json.ts";
import { type Gap, honoured, lacking, needless, refused } from "./treatments.ts";
import {
  anyCaseFlag,
  count,
  duration,
  goFlag,
  lenientCount,
  list,
  oneOf,
  oneUnitDuration,
  onlyFalse,
  onlyTrue,
  size,
  text,
  trueOrEmpty,
  word,
  yaml,
} from "./types.ts";
import { parseYaml } from "../yaml/parse.ts";

/** Nothing for text that does not parse, which the key's reader reports. */
const yamlOf = (given: string): Json | undefined => attempt(() => parseYaml(given, "argocd-cm"));

const note = (what: string, fix?: string): Gap<unknown> => ({ severity: "note", what, fix });

const INTERVAL = note(
  "Tercet looks at Git every 180 s, whatever is set here.",
  'For another period, give "tercet serve" --interval.',
);
const HEALING = note(
  "Tercet heals an object at once, and again after 2, 6, 18, 54, 162 and 300 s, whatever is set here.",
);
const isOneAddress = (address: string): boolean => !["0.0.0.0", "::", "[::]"].includes(address);
const LAYERS = [
  "application/vnd.oci.image.layer.v1.tar",
  "application/vnd.oci.image.layer.v1.tar+gzip",
  "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
];
const TLS_VERSIONS = ["1.0", "1.1", "1.2", "1.3"] as const;

/** A key with `*` or `{a,b}` is a glob. The first row that fits counts. */
export const SETTING_KEYS = {
  "argocd-cm": {
    "admin.enabled": honoured(goFlag(true, true), "Whether the admin may log in."),
    "accounts.*.enabled": honoured(goFlag(true, false), "Off ends the account's sessions and tokens."),
    "accounts.*": honoured(list(), "Makes an account, with `login`, `apiKey` or both."),
    "users.anonymous.enabled": honoured(onlyTrue, "Lets callers without a token in, with `policy.default` alone."),
    "users.session.duration": honoured(oneUnitDuration("24h"), "The life of a login. Zero counts as the default."),
    "statusbadge.enabled": honoured(onlyTrue, "Serves [status badges](api.md#badges-and-links), to anyone."),
    "statusbadge.url": honoured(text(), "The address that clients are told to use for a badge."),
    "application.links": honoured(yaml, "[Links](api.md#badges-and-links) that the API gives for an application."),
    "project.links": honoured(yaml, "The same for a project."),
    "resource.links": honoured(yaml, "The same for an object."),
    passwordPattern: honoured(text("^.{8,32}$"), "What a new password must match."),
    url: honoured(text(), "The server's outside address, for single sign-on and the check of a write's origin."),
    "oidc.config": honoured(yaml, "The provider for [single sign-on](login.md#single-sign-on).", {
      gap: {
        severity: "note",
        when: (config) => valueAt(yamlOf(config), "azure", "useWorkloadIdentity") === true,
        what: "With azure.useWorkloadIdentity, sign-on needs that identity in Tercet's pods.",
        fix: "Label them and annotate their ServiceAccount as argocd-server's, and add a federated credential for it.",
      },
    }),
    "dex.config": honoured(yaml, "Signs users on through [Argo CD's Dex](login.md#dex).", {
      gap: {
        severity: "note",
        what: "Dex's pod must keep running, and Argo CD's NetworkPolicy admits only argocd-server to it.",
        fix: "In argocd-dex-server-network-policy, also admit pods labelled app.kubernetes.io/name: tercet to port 5556.",
      },
    }),
    additionalUrls: honoured(yaml, "More outside addresses. Single sign-on returns to the one where it began."),
    "server.rbac.disableApplicationFineGrainedRBACInheritance": honoured(
      goFlag(true),
      "Off extends `update` and `delete` on an application to its objects.",
    ),
    "server.rbac.rollback.enforce.enable": honoured(
      goFlag(false),
      "A rollback needs the right `rollback` in place of `sync`.",
    ),
    "application.sync.requireOverridePrivilegeForRevisionSync": honoured(
      goFlag(false),
      "A sync to another revision than the spec's needs the right `override`.",
    ),
    "application.sync.impersonation.enabled": honoured(
      onlyTrue,
      "Writes are made [as the project's service account](projects.md#sync-by-impersonation).",
    ),
    "application.sync.impersonation.enforced": honoured(
      onlyFalse,
      "Off lets an application with no such account use the cluster's credentials.",
    ),
    "server.maxPodLogsToRender": honoured(count(10), "The most pods in one request for logs."),
    "webhook.maxPayloadSizeMB": honoured(lenientCount(50), "A webhook's body, in MiB.", {
      limit: ["webhookBytes", 1024 * 1024],
    }),
    "cluster.inClusterEnabled": honoured(onlyFalse, "Whether the local cluster may be a destination."),
    globalProjects: honoured(yaml, "Projects whose rules [bind others](projects.md#global-projects)."),
    "resource.exclusions": honoured(yaml, "Kinds that are not watched, compared, applied or pruned."),
    "resource.inclusions": honoured(yaml, "The only kinds that are."),
    "resource.sensitive.mask.annotations": honoured(list(), "Annotations of Secrets that are masked like their data."),
    "resource.customizations.health.*": honoured(text("", "Lua"), "A kind's [health](health.md)."),
    "resource.customizations.ignoreDifferences.*": honoured(
      yaml,
      "A kind's [ignored fields](diff.md#ignoring-differences).",
    ),
    "resource.customizations.actions.*": honoured(yaml, "A kind's [actions](api.md#actions), in Lua."),
    "resource.customizations": honoured(yaml, "The older form of those three, by kind."),
    "application.resourceTrackingMethod": honoured(word("annotation"), "How objects are [tracked](diff.md#tracking)."),
    "application.instanceLabelKey": honoured(word("app.kubernetes.io/instance"), "The label for that."),
    installationID: honoured(text(), "Tells this installation's objects from another's."),
    "helm.enable": honoured(trueOrEmpty, "Whether Helm may render."),
    "kustomize.enable": honoured(trueOrEmpty, "Whether Kustomize may render."),
    "jsonnet.enable": honoured(trueOrEmpty, "Whether Jsonnet may render."),
    "helm.valuesFileSchemes": honoured(list("https,http"), "The schemes of remote value files. Empty allows none."),
    "kustomize.buildOptions": honoured(text(), "Flags for [Kustomize](sources.md#kustomize)."),
    "kustomize.buildOptions.*": honoured(text(), "The same for one version."),
    "kustomize.path.*": honoured(text(), "The program of one version.", {
      gap: note("Tercet runs the program at that path, and does not ship it.", "Add it to Tercet's image."),
    }),
    "tercet.limits.*": honoured(text("", "number above 0"), "One of the [limits](guards.md#limits)."),
    "tercet.ssh.allowedSigners": honoured(
      text(""),
      "The SSH keys that may [sign commits](projects.md#signed-commits), as an allowed-signers list.",
    ),
    "tercet.commitStatus": honoured(
      list(),
      "The Git hosts that get [commit statuses](notifications.md#commit-statuses).",
    ),
    "tercet.diff.handTools": honoured(
      list(),
      "More field managers whose changes count as [edits by hand](diff.md#hand-edits).",
    ),
    "tercet.health.childApplications": honoured(
      goFlag(false, false),
      "A child Application's health counts in its parent's.",
    ),
    "tercet.health.usualConditions": honoured(
      list(),
      "Globs of `group/Kind`, for kinds with no rule whose [usual conditions](health.md#kinds-with-no-rule) count.",
    ),

    "{repositories,repository.credentials,helm.repositories}": lacking(yaml, {
      severity: "blocker",
      when: (entries) => entries.trim() !== "[]",
      what: "Tercet reads repositories and their credentials only from Secrets.",
      fix: 'Register each with "tercet repo add", and remove the key.',
    }),
    "oidc.tls.insecure.skip.verify": lacking(
      onlyTrue,
      note("Tercet always verifies the provider's certificate.", "Give its authority as rootCA in oidc.config."),
    ),
    "kustomize.version.*": lacking(
      text(),
      note("Tercet does not read this older form.", "Rename it to kustomize.path.VERSION."),
    ),
    configManagementPlugins: lacking(
      yaml,
      note("Plugins in this key do not run, as in Argo CD since 2.8.", "Make each a sidecar."),
    ),
    "exec.enabled": lacking(onlyTrue, note("Tercet has no web terminal.")),
    "extension.config{,.*}": lacking(yaml, note("Tercet has no proxy extensions.")),
    "timeout.reconciliation": lacking(duration("120s"), {
      ...INTERVAL,
      when: (seconds) => seconds < 120 || seconds > 180,
    }),
    "timeout.hard.reconciliation": lacking(
      duration("0s"),
      note("Tercet renders again whenever an input has changed, and never by a timer."),
    ),
    "{timeout.reconciliation.jitter,webhook.refresh.jitter,webhook.refresh.jitter.threshold}": needless(
      "Tercet spreads its work by itself.",
    ),
    "server.rbac.log.enforce.enable": needless("Logs always need the right `logs, get`."),
    "resource.{compareoptions,ignoreResourceUpdatesEnabled,respectRBAC}": needless(
      "Tercet's comparison and watches need no such help.",
    ),
    "resource.customizations.{ignoreResourceUpdates,knownTypeFields,useOpenLibs}.*": needless(
      "The same. Lua has the same libraries for every script.",
    ),
    "{resource.customLabels,resource.includeEventLabelKeys,resource.excludeEventLabelKeys,application.allowedNodeLabels}":
      needless("Tercet's events carry no labels, and its tree has no hosts and no extra labels."),
    "{exec.shells,sourceHydrator.*,commit.author.*}": needless(
      "For the terminal and the hydrator, which Tercet lacks.",
    ),
    "{ui.*,help.*,ga.*}": needless("The looks of Argo CD's UI."),
  },

  "argocd-cmd-params-cm": {
    "application.namespaces": honoured(
      list(),
      "[Other namespaces](projects.md#applications-in-any-namespace) that may hold Applications.",
    ),
    "server.sync.replace.allowed": honoured(
      anyCaseFlag(true),
      "Off refuses a request for a sync with `Replace=true`, its own or the spec's.",
    ),
    "server.insecure": honoured(anyCaseFlag(false), "Plain HTTP also off loopback. It needs a restart."),
    "server.tls.minversion": honoured(
      oneOf("1.2", TLS_VERSIONS),
      "The oldest version of TLS. Tercet never goes below 1.2.",
    ),
    "server.tls.maxversion": honoured(oneOf("1.3", TLS_VERSIONS), "The newest."),
    "server.tls.ciphers": honoured(
      list("", ":"),
      "The cipher suites of TLS 1.2, by their standard names. Without it, Node's.",
    ),
    "server.rootpath": honoured(text(), "The path under which the API and the UI are served."),
    "server.basehref": honoured(text(), "The path that browsers use, where a proxy takes it off."),
    "server.dex.server": honoured(word("argocd-dex-server:5556"), "The address of [Dex](login.md#dex)."),
    "server.dex.server.plaintext": honoured(anyCaseFlag(false), "Speaks plain HTTP to Dex."),
    "server.dex.server.strict.tls": honoured(
      anyCaseFlag(false),
      "Accepts from Dex only the certificate in the Secret `argocd-dex-server-tls`.",
    ),
    "server.content.security.policy": honoured(text(), "A policy that browsers enforce besides Tercet's own."),
    "controller.sync.timeout.seconds": honoured(lenientCount(0), "Ends a sync that takes longer. Zero never does."),
    "controller.ignore.normalizer.jq.timeout": honoured(duration("0s"), "One run of jq, and here of Lua too.", {
      limit: ["scriptSeconds", 1],
    }),
    "reposerver.enable.git.submodule": honoured(anyCaseFlag(true), "Whether submodules are fetched."),
    "reposerver.plugin.tar.exclusions": honoured(text(), "Globs, with `;`, of the paths that plugins do not get."),
    "reposerver.include.hidden.directories": honoured(
      anyCaseFlag(false),
      "Git generators also find folders whose name starts with a dot.",
    ),
    "applicationsetcontroller.policy": honoured(
      oneOf("", ["", "sync", "create-only", "create-update", "create-delete"] as const),
      "What every ApplicationSet may do, in place of its own `applicationsSync`.",
    ),
    "applicationsetcontroller.enable.policy.override": honoured(
      anyCaseFlag(false),
      "A set's own policy wins over that.",
    ),
    "applicationsetcontroller.dryrun": honoured(anyCaseFlag(false), "No set is acted on."),
    "applicationsetcontroller.namespaces": honoured(
      list(),
      "Other namespaces that may hold sets. `application.namespaces` must cover them too.",
    ),
    "applicationsetcontroller.global.preserved.annotations": honoured(
      list(),
      "Annotations that no set removes or changes.",
    ),
    "applicationsetcontroller.global.preserved.labels": honoured(list(), "The same for labels."),
    "applicationsetcontroller.enable.scm.providers": honoured(
      anyCaseFlag(true),
      "Whether the pull request and SCM provider generators run.",
    ),
    "applicationsetcontroller.allowed.scm.providers": honoured(
      list(),
      "The only `api` addresses that those may name. Sets in other namespaces need it.",
    ),
    "applicationsetcontroller.enable.tokenref.strict.mode": honoured(
      anyCaseFlag(false),
      "Their Secrets need the type `scm-creds`.",
    ),
    "applicationsetcontroller.enable.new.git.file.globbing": honoured(
      anyCaseFlag(false),
      "In a Git generator's `files`, only `**` crosses a slash.",
    ),
    "applicationsetcontroller.enable.git.submodule": honoured(
      anyCaseFlag(true),
      "Whether Git generators look into submodules.",
    ),
    "applicationsetcontroller.requeue.after": honoured(
      duration("0s"),
      "How often Git and decision generators ask. Zero means `--interval`.",
    ),
    "applicationsetcontroller.status.max.resources.count": honoured(
      lenientCount(5000),
      "How many Applications a set's status lists.",
    ),
    "notificationscontroller.selfservice.enabled": honoured(
      anyCaseFlag(false),
      "Also runs the [notification settings](notifications.md#settings) in an Application's own namespace.",
    ),
    "reposerver.git.request.timeout": honoured(duration("0s"), "Listing a repository's references.", {
      limit: ["gitRefsSeconds", 1],
    }),
    "reposerver.{helm,oci}.manifest.max.extracted.size": honoured(
      size("0"),
      "An unpacked archive, and here all files that a tool is given. The lower one counts.",
      { limit: ["extractedBytes", 1] },
    ),
    "reposerver.max.combined.directory.manifests.size": honoured(
      size("0"),
      "A directory source's files, apart from Jsonnet. Zero leaves only Tercet's own limits; Argo CD's default is `10M`.",
    ),

    "server.listen.address": refused(text("0.0.0.0"), "Keeps the server to one address.", {
      when: isOneAddress,
      what: "Tercet takes its address only from --listen.",
      fix: 'Give that address to "tercet serve" with --listen, and remove the key.',
    }),
    "server.metrics.listen.address": refused(text("0.0.0.0"), "Keeps the metrics to one address.", {
      when: isOneAddress,
      what: "Tercet takes the address of its metrics only from its flags.",
      fix: 'Give that address to "tercet serve", and remove the key.',
    }),
    "server.api.content.types": refused(
      list("application/json", ";"),
      "Refused where it leaves out `application/json`.",
      {
        when: (types) => !types.some((type) => type.toLowerCase() === "application/json"),
        what: "Tercet takes writes as application/json, and as nothing else.",
        fix: "Add that type, or remove the key.",
      },
    ),
    "reposerver.oci.layer.media.types": refused(list(LAYERS.join(",")), "Refused where it leaves out a default.", {
      when: (types) => LAYERS.some((type) => !types.includes(type)),
      what: "Tercet cannot take fewer types of OCI layer than the default ones.",
      fix: "Limit the registries with each project's sourceRepos, and remove the key.",
    }),

    "server.disable.auth": lacking(anyCaseFlag(false), {
      severity: "blocker",
      what: "Tercet always checks who is calling, so clients without a token would be refused.",
      fix: "Give them tokens, or set users.anonymous.enabled and a policy.default. Then remove the key.",
    }),
    "hydrator.enabled": lacking(anyCaseFlag(false), note("Tercet has no source hydrator.")),
    "reposerver.allow.oob.symlinks": lacking(
      anyCaseFlag(false),
      note("Tercet follows no symlink out of a repository."),
    ),
    "controller.self.heal.timeout.seconds": lacking(lenientCount(0), { ...HEALING, when: (seconds) => seconds > 5 }),
    "controller.self.heal.backoff.*": lacking(text(), HEALING),
    "controller.sync.wave.delay.seconds": lacking(lenientCount(2), {
      ...note("Tercet makes no fixed pause between waves, but waits until each status is current."),
      when: (seconds) => seconds > 2,
    }),
    "server.x.frame.options": needless("Tercet's pages may never be framed."),
    "applicationsetcontroller.scm.root.ca.path": lacking(
      text(),
      note("That file lies in Argo CD's pod, so Tercet does not trust it.", "Put the CA into argocd-tls-certs-cm."),
    ),
    "applicationsetcontroller.enable.progressive.syncs": needless("RollingSync needs no setting."),
    "applicationsetcontroller.*": needless("How Argo CD's ApplicationSet controller works inside."),
    "notificationscontroller.*": needless("How Argo CD's notifications controller works inside."),
    "{redis,dexserver,commitserver,otlp,log}.*": needless(
      "For Redis, Dex, the commit server, tracing and Argo CD's log.",
    ),
    "{repo.server,commit.server,{controller,server}.repo.server.*}": needless(
      "How Argo CD's processes reach each other.",
    ),
    "reposerver.{listen.address,metrics.listen.address,disable.tls,tls.*,client.ca.path}": needless("The same."),
    "{controller,server,reposerver}.{log,grpc,profile,k8s,k8sclient}.*": needless(
      "The logs, profilers and clients of those processes.",
    ),
    "{controller,server,reposerver}.*{.processors,.workers,parallelism.limit,.cache.expiration}":
      needless("Their workers and caches."),
    "controller.{cluster.cache.*,sharding.algorithm,diff.server.side,resource.health.persist,repo.error.grace.period.seconds}":
      needless("How Argo CD's controller works inside."),
    "server.{staticassets,enable.gzip,enable.proxy.extension,glob.cache.size,http.cookie.maxnumber}":
      needless("The same for its server."),
    "reposerver.{enable.builtin.git.config,helm.user.agent,revision.cache.lock.timeout}": needless(
      "The same for its repository server.",
    ),
    "reposerver.disable.{helm,oci}.manifest.max.extracted.size": needless("Tercet always has a limit."),
    "reposerver.plugin.use.manifest.generate.paths": needless("A plugin always gets the whole repository."),
    "reposerver.streamed.manifest.*": needless("Tercet has its own limits for uploaded folders."),
  },

  "argocd-rbac-cm": {
    "policy.{,*.}csv": honoured(text("", "CSV"), "The lines of [the policy](login.md#the-policy)."),
    "policy.default": honoured(text(), "The role that every caller has."),
    "policy.matchMode": honoured(
      oneOf("glob", ["glob", "regex"] as const),
      "How the lines match, those of projects' roles too.",
    ),
    scopes: honoured(text("[groups]", "YAML"), "The claims that are read as groups."),
  },
} as const;
