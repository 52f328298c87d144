# What the web and the worker processes have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  # Two versions must not share a database.
  strategy: {type: Recreate}
  template:
    spec:
      # Longer than SPILE_DRAIN, the lease and the 10 seconds for requests together.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: spile
          image: spile
          env:
            - {name: SPILE_LOG_FORMAT, value: json}
            - {name: SPILE_DRAIN, value: 20s}
            - name: SPILE_DATABASE_URL
              valueFrom: {secretKeyRef: {name: spile, key: SPILE_DATABASE_URL}}
            - name: SPILE_MASTER_KEY
              valueFrom: {secretKeyRef: {name: spile, key: SPILE_MASTER_KEY}}
          ports:
            - {name: http, containerPort: 8080}
          # Migrations come before the first answer.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/spile}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: spile}
        - name: tmp
          emptyDir: {}
