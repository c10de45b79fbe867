/** Repositories, their credentials and certificates, and signing keys. protobuf/fields.ts explains the notation. */
export const REPOSITORY_MESSAGES = {
  RepositoryCertificateQuery: "hostNamePattern certType certSubType",
  RepositoryCertificateList: "metadata:ListMeta items:RepositoryCertificate[]",
  RepositoryCertificate: "serverName! certType! certSubType! certData:bytes! certInfo!",
  RepositoryCertificateCreateRequest: "certificates:RepositoryCertificateList? upsert:bool",
  GnuPGPublicKeyQuery: "keyID",
  GnuPGPublicKeyList: "metadata:ListMeta items:GnuPGPublicKey[]",
  GnuPGPublicKey: "keyID! fingerprint owner trust subType keyData",
  GnuPGPublicKeyCreateRequest: "publickey:GnuPGPublicKey? upsert:bool",
  GnuPGPublicKeyCreateResponse: "created:GnuPGPublicKeyList? skipped[]",
  RepoCredsQuery: "url",
  RepoCredsList: "metadata:ListMeta items:RepoCreds[]",
  RepoCreds: `url! username password sshPrivateKey tlsClientCertData tlsClientCertKey githubAppPrivateKey
    githubAppID:int64 githubAppInstallationID:int64 githubAppEnterpriseBaseUrl enableOCI:bool type
    gcpServiceAccountKey 19=proxy forceHttpBasicAuth:bool 23=noProxy useAzureWorkloadIdentity:bool bearerToken
    insecureOCIForceHttp:bool 29=azureServicePrincipalClientId azureServicePrincipalClientSecret
    azureServicePrincipalTenantId azureActiveDirectoryEndpoint`,
  RepoCredsCreateRequest: "creds:RepoCreds? upsert:bool",
  RepoCredsUpdateRequest: "creds:RepoCreds?",
  RepoCredsDeleteRequest: "url",
  RepoQuery: "repo forceRefresh:bool appProject",
  RepositoryList: "metadata:ListMeta items:Repository[]",
  Repository: `repo! username password sshPrivateKey connectionState:ConnectionState insecureIgnoreHostKey:bool
    insecure:bool enableLfs:bool tlsClientCertData tlsClientCertKey type name inheritedCreds:bool enableOCI:bool
    githubAppPrivateKey githubAppID:int64 githubAppInstallationID:int64 githubAppEnterpriseBaseUrl proxy project
    gcpServiceAccountKey forceHttpBasicAuth:bool noProxy useAzureWorkloadIdentity:bool bearerToken
    insecureOCIForceHttp:bool depth:int64 webhookManifestCacheWarmDisabled:bool azureServicePrincipalClientId
    azureServicePrincipalClientSecret azureServicePrincipalTenantId azureActiveDirectoryEndpoint`,
  Refs: "branches[] tags[]",
  RepoAppsQuery: "repo revision appName appProject",
  RepoAppsResponse: "items:AppInfo[]",
  AppInfo: "type path",
  RepoAppDetailsQuery: "source:ApplicationSource? appName appProject sourceIndex:int32 versionId:int32",
  RepoAppDetailsResponse: "type 3=helm:HelmAppSpec? kustomize:KustomizeAppSpec? directory:Empty? plugin:PluginAppSpec?",
  HelmAppSpec: "name 3=valueFiles[] parameters:HelmParameter[] values fileParameters:HelmFileParameter[]",
  KustomizeAppSpec: "3=images[]",
  PluginAppSpec: "parametersAnnouncement:ParameterAnnouncement[]",
  ParameterAnnouncement: "name title tooltip required:bool itemType collectionType string array[] map{}",
  HelmChartsResponse: "items:HelmChart[]",
  HelmChart: "name versions[]",
  RepoCreateRequest: "repo:Repository? upsert:bool credsOnly:bool",
  RepoUpdateRequest: "repo:Repository?",
  RepoAccessQuery: `repo username password sshPrivateKey insecure:bool tlsClientCertData tlsClientCertKey 9=type name
    enableOci:bool githubAppPrivateKey githubAppID:int64 githubAppInstallationID:int64 githubAppEnterpriseBaseUrl
    proxy project gcpServiceAccountKey forceHttpBasicAuth:bool useAzureWorkloadIdentity:bool bearerToken
    insecureOciForceHttp:bool azureServicePrincipalClientId azureServicePrincipalClientSecret
    azureServicePrincipalTenantId azureActiveDirectoryEndpoint`,
};
