# Two replicas of examples/team. docs/deployment.md says how to make the ConfigMap
# and the Secret, both named tenon. Put an ingress that ends TLS before the Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tenon
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: tenon}
  template:
    metadata:
      labels: {app: tenon}
    spec:
      terminationGracePeriodSeconds: 60 # drain_delay, the longest timeout, and 15 s
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tenon
          image: registry.example/tenon:1 # yours, built from the Dockerfile
          args: [serve, --file, /etc/tenon/tenon.yaml, --http, "0.0.0.0:8080"]
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: TEAM_PUBLIC_URL, value: "https://mcp.example/mcp"}
            - {name: TEAM_DRAIN_DELAY, value: 10s}
          envFrom:
            - secretRef: {name: tenon}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: # no subPath, or a changed ConfigMap would never arrive
            - {name: config, mountPath: /etc/tenon, readOnly: true}
      volumes:
        - name: config
          configMap: {name: tenon}
---
apiVersion: v1
kind: Service
metadata:
  name: tenon
spec:
  selector: {app: tenon}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tenon
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tenon}
