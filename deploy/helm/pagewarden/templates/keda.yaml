{{- if .Values.keda.enabled }}
{{- $keda := .Values.keda }}
{{- $own := printf "%s-nats.%s.svc:8222" (include "pagewarden.name" .) .Release.Namespace }}
{{- $endpoint := ternary $own $keda.natsMonitoring .Values.trial.enabled | required "KEDA needs keda.natsMonitoring" }}
{{- range $name, $role := include "pagewarden.roles" . | fromYaml }}
{{- if $role.queues }}
{{- $scaling := (get $.Values.services $name).scaling }}
{{- if gt (int $scaling.min) (int $scaling.max) }}
{{- fail (printf "services.%s.scaling.min is above its max" $name) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "pagewarden.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "pagewarden.name" $ }}-{{ $name }}
  minReplicaCount: {{ $scaling.min }}
  maxReplicaCount: {{ $scaling.max }}
  {{- if not $scaling.min }}
  pollingInterval: {{ $keda.pollingSeconds }}
  cooldownPeriod: {{ $keda.cooldownSeconds }}
  {{- end }}
  # When the backlog cannot be seen, a pool must not be left at zero.
  fallback:
    failureThreshold: 3
    replicas: {{ max 1 $scaling.min }}
  triggers:
    {{- range $queue, $consumer := $role.queues }}
    - type: nats-jetstream
      metricType: AverageValue
      metadata:
        natsServerMonitoringEndpoint: {{ quote $endpoint }}
        useHttps: {{ quote $keda.https }}
        account: {{ quote $keda.account }}
        stream: PAGEWARDEN_{{ $queue }}
        consumer: {{ $consumer }}
        lagThreshold: {{ int $scaling.backlog | quote }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
