{{- /* Takes (list DEPLOYMENT PLUGINS), and puts the sidecars into its pod. */}}
{{- define "tercet.plugins" }}
  {{- $deployment := first . }}
  {{- $plugins := last . }}
  {{- $pod := $deployment.spec.template.spec }}
  {{- $sockets := dict "name" "plugins" "mountPath" "/home/argocd/cmp-server/plugins" }}
  {{- $programs := dict "name" "var-files" "mountPath" "/var/run/argocd" }}
  {{- $server := "/var/run/argocd/argocd-cmp-server" }}
  {{- /* A plugin runs what repositories hold, so an empty folder takes the place of the controller's token. */}}
  {{- $noToken := dict "name" "no-token" "mountPath" "/var/run/secrets/kubernetes.io/serviceaccount" "readOnly" true }}

  {{- $inits := deepCopy $plugins.initContainers }}
  {{- with $plugins.serverImage }}
    {{- $inits = prepend $inits (dict "name" "copyutil" "image" . "command" (list "cp" "/usr/local/bin/argocd" $server)) }}
  {{- end }}
  {{- range $inits }}{{ include "tercet.confine" (list . $pod (list $programs $noToken)) }}{{ end }}

  {{- $sidecars := deepCopy $plugins.sidecars }}
  {{- $names := list }}
  {{- range $sidecars }}
    {{- $names = append $names .name }}
    {{- if and $plugins.serverImage (not .command) }}{{ $_ := set . "command" (list $server) }}{{ end }}
    {{- $scratch := dict "name" (printf "%s-tmp" .name) "mountPath" "/tmp" }}
    {{- include "tercet.confine" (list . $pod (list $programs $sockets $scratch $noToken)) }}
  {{- end }}

  {{- $env := list (dict "name" "ARGOCD_PLUGINSOCKFILEPATH" "value" $sockets.mountPath) (dict "name" "TERCET_PLUGIN_SIDECARS" "value" (join "," $names)) }}
  {{- include "tercet.add" (list (first $pod.containers) (dict "env" $env)) }}
  {{- include "tercet.mount" (list (first $pod.containers) $pod (list $sockets)) }}
  {{- include "tercet.add" (list $pod (dict "containers" $sidecars "initContainers" $inits "securityContext" (dict "runAsUser" $plugins.user))) }}
  {{- include "tercet.add" (list $deployment.metadata (dict "annotations" (dict "tercet.dev/plugins" (join "," $names)))) }}
{{- end }}

{{- /* Takes (list CONTAINER POD MOUNTS). Gives a plugin's container these mounts, and what the restricted profile asks for. */}}
{{- define "tercet.confine" }}
  {{- $container := first . }}
  {{- range $container.volumeMounts }}
    {{- if has .name (list "home" "tmp") }}
      {{- fail (printf "plugins: %s mounts the volume %s, which holds every repository's files and keys. Remove that mount, or give it a volume of another name." $container.name .name) }}
    {{- end }}
  {{- end }}
  {{- $restricted := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) }}
  {{- $_ := set $container "securityContext" (mergeOverwrite $restricted ($container.securityContext | default dict)) }}
  {{- include "tercet.mount" . }}
{{- end }}

{{- /* Takes (list CONTAINER POD MOUNTS). Adds the mounts whose paths are free, and an emptyDir for each that has no volume. */}}
{{- define "tercet.mount" }}
  {{- $container := first . }}
  {{- $pod := index . 1 }}
  {{- range $mount := last . }}
    {{- $paths := list }}
    {{- range $container.volumeMounts }}{{ $paths = append $paths (clean .mountPath) }}{{ end }}
    {{- if not (has .mountPath $paths) }}
      {{- include "tercet.add" (list $container (dict "volumeMounts" (list $mount))) }}
    {{- end }}
    {{- $isMounted := false }}
    {{- range $container.volumeMounts }}{{ $isMounted = or $isMounted (eq .name $mount.name) }}{{ end }}
    {{- $exists := false }}
    {{- range $pod.volumes }}{{ $exists = or $exists (eq .name $mount.name) }}{{ end }}
    {{- if and $isMounted (not $exists) }}
      {{- include "tercet.add" (list $pod (dict "volumes" (list (dict "name" .name "emptyDir" dict)))) }}
    {{- end }}
  {{- end }}
{{- end }}
