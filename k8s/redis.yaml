apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis-pods
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: redis
        app.kubernetes.io/component: store
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: redis
          image: redis:7.4-alpine
          command: [redis-server]
          workingDir: /data
          args:
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            # Redis's own defaults would have it rewrite and compress a busy log without pause.
            - --auto-aof-rewrite-percentage
            - "300"
            - --auto-aof-rewrite-min-size
            - 512mb
            - --rdbcompression
            - "no"
            - --save
            - ""
            # Half of the limit below: rewriting the append-only file can take as much again.
            - --maxmemory
            - 1gb
            - --maxmemory-policy
            - noeviction
          ports:
            - name: redis
              containerPort: 6379
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  name: shardwire-secrets
                  key: redis-password
          # Redis listens while it loads its data, but answers PING only afterwards.
          livenessProbe:
            tcpSocket:
              port: redis
            initialDelaySeconds: 10
          readinessProbe:
            exec:
              command: [redis-cli, -e, ping]
            periodSeconds: 2
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 500m
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 8Gi
---
# The services connect here. Its address outlives the pod, so no cached DNS answer delays their return.
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector:
    app.kubernetes.io/name: redis
  ports:
    - name: redis
      port: 6379
      targetPort: redis
---
apiVersion: v1
kind: Service
metadata:
  name: redis-pods
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: redis
