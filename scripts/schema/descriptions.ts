type Texts = Record<string, string>;

const under = (path: string, own: string, fields: Texts): Texts => ({
  [path]: own,
  ...Object.fromEntries(Object.entries(fields).map(([name, text]) => [`${path}.${name}`, text])),
});

const BY_THE_SERVER = "Set by the API server.";
const VARIABLE = { name: "The name.", value: "The value.", code: "Whether the value is Jsonnet code, not a string." };
const CAPABILITIES = {
  kubeVersion: "The Kubernetes version that charts see. By default the destination's.",
  apiVersions: "The API versions that charts see. By default the destination's.",
};

const directory = under("directory", "Reads plain YAML, JSON and Jsonnet files.", {
  recurse: "Reads subdirectories too.",
  include: "A glob of the only files to read, such as {*.yaml,extra/*}.",
  exclude: "A glob of the files to leave out.",
  disableExtensionFilter: "Reads files whatever their extension.",
  ...under("jsonnet", "How Jsonnet files are evaluated.", {
    ...under("extVars", "External variables.", VARIABLE),
    ...under("tlas", "Top-level arguments.", VARIABLE),
    libs: "Library folders, from the repository's root.",
  }),
});

const helm = under("helm", "Renders a Helm chart.", {
  releaseName: "The release's name. By default the Application's.",
  namespace: "The release's namespace. By default the destination's.",
  valueFiles: "Values files, relative to the chart, or $ref/path in another source. Later ones win.",
  ignoreMissingValueFiles: "Passes over values files that do not exist.",
  values: "Values as YAML text. They win over the files.",
  valuesObject: "Values as a map, in place of values.",
  ...under("parameters", "Single values, as with --set. They win over all others.", {
    name: "The value's path, such as image.tag.",
    value: "The value, in quotes.",
    forceString: "Keeps it a string, as --set-string does.",
  }),
  ...under("fileParameters", "Values read from files, as with --set-file.", {
    name: "The value's path.",
    path: "The file.",
  }),
  passCredentials: "Sends the repository's credentials to other hosts too.",
  skipCrds: "Leaves out the chart's crds folder.",
  skipSchemaValidation: "Does not check the values against values.schema.json.",
  skipTests: "Leaves out the chart's tests.",
  ...CAPABILITIES,
  version: "The major version of Helm.",
});

const kustomize = under("kustomize", "Builds a kustomization.", {
  namePrefix: "Goes before each object's name.",
  nameSuffix: "Goes after each object's name.",
  namespace: "The namespace to set on each object.",
  images: "Image overrides, such as web=registry.example.com/web:2.",
  ...under("replicas", "Replica overrides.", { name: "The workload's name.", count: "The number of replicas." }),
  commonLabels: "Labels for each object and selector.",
  forceCommonLabels: "Overwrites labels that the kustomization has already.",
  labelWithoutSelector: "Keeps commonLabels out of selectors.",
  labelIncludeTemplates: "With labelWithoutSelector, still labels pod templates.",
  commonAnnotations: "Annotations for each object.",
  forceCommonAnnotations: "Overwrites annotations that the kustomization has already.",
  commonAnnotationsEnvsubst: "Replaces build variables, such as $ARGOCD_APP_NAME, in commonAnnotations.",
  ...under("patches", "Patches to add to the kustomization.", {
    path: "A file that holds the patch.",
    patch: "The patch as text.",
    ...under("target", "Which objects to patch.", {
      group: "Their API group.",
      version: "Their API version.",
      kind: "Their kind.",
      name: "Their name.",
      namespace: "Their namespace.",
      labelSelector: "A selector of their labels.",
      annotationSelector: "A selector of their annotations.",
    }),
    options: "Such as allowNameChange.",
  }),
  components: "Folders of components to add.",
  ignoreMissingComponents: "Passes over components that do not exist.",
  ...CAPABILITIES,
  version: "A version of Kustomize that argocd-cm names.",
});

const syncPolicy = under("syncPolicy", "When and how to sync.", {
  ...under("automated", "Syncs each new commit. Even {} turns it on.", {
    enabled: "false turns automated sync off, and keeps these settings.",
    prune: "Deletes the objects that have left Git.",
    selfHeal: "Reverts changes that were made in the cluster.",
    allowEmpty: "Allows a sync to prune every object.",
  }),
  syncOptions: "Items such as CreateNamespace=true. Spelling is exact.",
  ...under("retry", "Tries a failed sync again.", {
    limit: "How often. A negative number means no limit.",
    refresh: "Retries with the newest revision, not the one that failed.",
    ...under("backoff", "The waits between attempts.", {
      duration: "The first wait. By default 5s.",
      factor: "Multiplies each wait. By default 2.",
      maxDuration: "The longest wait. By default 3m.",
    }),
  }),
  ...under("managedNamespaceMetadata", "For the namespace that CreateNamespace=true makes.", {
    labels: "Its labels.",
    annotations: "Its annotations.",
  }),
});

/** What an editor shows for each field, by its path. A source's fields are under `source`, wherever it stands. */
export const DESCRIPTIONS: Readonly<Texts> = {
  apiVersion: "Always argoproj.io/v1alpha1.",
  kind: "Always Application.",
  ...under("metadata", "The Application's own name and marks.", {
    name: "The application's name. It is part of each object's tracking id.",
    namespace: "Where the Application itself is stored, usually argocd.",
    labels: "Labels to select applications by.",
    annotations: "Such as argocd.argoproj.io/sync-wave, tercet.dev/depends-on and tercet.dev/prune-limit.",
    finalizers: "With resources-finalizer.argocd.argoproj.io, deleting the Application deletes its objects.",
    generateName: "Not used: an Application needs a name.",
    ownerReferences: "What made this Application, such as an ApplicationSet.",
    uid: BY_THE_SERVER,
    selfLink: BY_THE_SERVER,
    resourceVersion: BY_THE_SERVER,
    generation: BY_THE_SERVER,
    creationTimestamp: BY_THE_SERVER,
    deletionTimestamp: BY_THE_SERVER,
    deletionGracePeriodSeconds: BY_THE_SERVER,
    managedFields: BY_THE_SERVER,
  }),
  ...under("spec", "What to deploy, from where, and to where.", {
    project: "The AppProject whose rules apply. There is usually one named default.",
    source: "Where the manifests are.",
    sources: "Several sources, in place of source.",
    sourceHydrator: "Not supported. Point source at the manifests.",
    ...under("destination", "The cluster, by server or by name but not both.", {
      server: "The cluster's address. https://kubernetes.default.svc is the one that Tercet is pointed at.",
      name: "The cluster's name. in-cluster is the one that Tercet is pointed at.",
      namespace: "The namespace of objects that name none.",
    }),
    ...syncPolicy,
    ...under("ignoreDifferences", "Fields that may differ from Git.", {
      group: "The objects' API group. Leave it out for the core group.",
      kind: "The objects' kind, or *.",
      name: "Only the object of this name.",
      namespace: "Only objects in this namespace.",
      jsonPointers: "Fields, such as /spec/replicas.",
      jqPathExpressions: "Fields, such as .spec.template.spec.containers[].image.",
      managedFieldsManagers: "Every field that one of these managers owns.",
    }),
    ...under("info", "Notes to display.", { name: "The note's title.", value: "Its text." }),
    revisionHistoryLimit: "How many syncs the history keeps. By default 10.",
  }),
  operation: "Asks the controller for a sync.",
  status: "What the controller found. Leave it out of Git.",
  ...under("source", "One source of manifests.", {
    repoURL: "A Git repository, a chart repository, or an oci:// address.",
    targetRevision: "A branch, tag, commit, version or range of versions. By default HEAD.",
    tagPrefix: "Only tags that start with this count for a range of versions.",
    path: "The folder in the repository. For its root, write a dot.",
    chart: "A chart in a chart repository, in place of path.",
    ref: "Lends this source's files to the other sources, as $ref/path.",
    name: "A name to tell this source from the others.",
    ...under("plugin", "Renders the source with a config management plugin.", {
      name: "The plugin, as NAME or NAME-VERSION. By default the first whose discovery rule matches.",
      ...under("env", "Variables for the plugin.", {
        name: "The plugin gets it as ARGOCD_ENV_NAME.",
        value: "It may use the variables of the build environment.",
      }),
      ...under("parameters", "The plugin gets them in ARGOCD_APP_PARAMETERS, and singly as PARAM_NAME.", {
        name: "The parameter's name.",
        string: "Its value, if that is one text.",
        array: "Its value, if that is a list.",
        map: "Its value, if that is a map.",
      }),
    }),
    ...directory,
    ...helm,
    ...kustomize,
  }),
};
