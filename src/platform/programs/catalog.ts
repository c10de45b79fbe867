/** An operating system and a processor, as Go spells them. */
export interface Target {
  readonly os: "linux" | "darwin";
  readonly arch: "amd64" | "arm64";
}

/** A download from a program's makers. */
export interface Release {
  readonly url: string;
  /** The makers' file of SHA-256 sums. */
  readonly checksums: string;
  /** The program's path inside a .tar.gz; absent when the download is the program itself. */
  readonly member?: string;
}

export interface Program<Name extends string = string> {
  readonly name: Name;
  /** The conda-forge package that holds it. */
  readonly package: string;
  readonly version: string;
  /** Its name in the package's bin/, where that differs. */
  readonly file?: string;
  readonly release?: (target: Target) => Release | undefined;
}

type Pin = Omit<Program, "name">;

function kubernetes(part: "server" | "client", file: string, version = "1.34.3"): Pin {
  const release = ({ os, arch }: Target): Release | undefined => {
    if (part === "server" && os !== "linux") return undefined;
    const url = `https://dl.k8s.io/release/v${version}/bin/${os}/${arch}/${file}`;
    return { url, checksums: `${url}.sha256` };
  };
  return { package: `kubernetes-${part}`, version, release };
}

function etcd(version: string): Pin {
  const base = `https://github.com/etcd-io/etcd/releases/download/v${version}`;
  const release = ({ os, arch }: Target): Release | undefined => {
    if (os !== "linux") return undefined;
    const folder = `etcd-v${version}-${os}-${arch}`;
    return { url: `${base}/${folder}.tar.gz`, checksums: `${base}/SHA256SUMS`, member: `${folder}/etcd` };
  };
  return { package: "etcd", version, release };
}

function helm(version: string): Pin {
  const release = ({ os, arch }: Target): Release => {
    const url = `https://get.helm.sh/helm-v${version}-${os}-${arch}.tar.gz`;
    return { url, checksums: `${url}.sha256sum`, member: `${os}-${arch}/helm` };
  };
  return { package: "kubernetes-helm", version, file: "helm", release };
}

function kustomize(version: string): Pin {
  const base = `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv${version}`;
  const release = ({ os, arch }: Target): Release => ({
    url: `${base}/kustomize_v${version}_${os}_${arch}.tar.gz`,
    checksums: `${base}/checksums.txt`,
    member: "kustomize",
  });
  return { package: "kustomize", version, release };
}

function sops(version: string): Pin {
  const base = `https://github.com/getsops/sops/releases/download/v${version}/sops-v${version}`;
  const release = ({ os, arch }: Target): Release => ({
    url: `${base}.${os}.${arch}`,
    checksums: `${base}.checksums.txt`,
  });
  return { package: "go-sops", version, release };
}

const PINS = {
  etcd: etcd("3.4.16"),
  "kube-apiserver": kubernetes("server", "kube-apiserver"),
  "kube-controller-manager": kubernetes("server", "kube-controller-manager"),
  kubectl: kubernetes("client", "kubectl"),
  helm: helm("4.2.0"),
  helm3: helm("3.19.0"),
  kustomize: kustomize("5.8.1"),
  sops: sops("3.13.1"),
};

export type ProgramName = keyof typeof PINS;
export const PROGRAM_NAMES = Object.keys(PINS) as ProgramName[];
export const isProgramName = (name: string): name is ProgramName => Object.hasOwn(PINS, name);
export const pinnedProgram = (name: ProgramName): Program => ({ name, ...PINS[name] });
export const fileOf = (program: Program): string => program.file ?? program.name;

export function targetOf(platform: string, arch: string): Target | undefined {
  if ((platform !== "linux" && platform !== "darwin") || (arch !== "x64" && arch !== "arm64")) return undefined;
  return { os: platform, arch: arch === "x64" ? "amd64" : arch };
}
