apiVersion: apps/v1
kind: Deployment
metadata:
  name: bus-router
spec:
  replicas: 2
  # Time for the clients of one replica to settle before the next one stops.
  minReadySeconds: 5
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: bus-router
  template:
    metadata:
      labels:
        app.kubernetes.io/name: bus-router
        app.kubernetes.io/component: service
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: bus-router
      containers:
        - name: bus-router
          image: shardwire/bus-router
          ports:
            - name: http
              containerPort: 8082
            - name: mqtt
              containerPort: 1883
          envFrom:
            - configMapRef:
                name: shardwire-settings
          env:
            - name: SERVER_PORT
              value: "8082"
            - name: SHARDWIRE_MQTT_PORT
              value: "1883"
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: SHARDWIRE_ADVERTISED_URL
              value: http://$(POD_IP):8082
            - name: SHARDWIRE_AUTH_SECRET
              valueFrom:
                secretKeyRef:
                  name: shardwire-secrets
                  key: auth-secret
            - name: SPRING_DATA_REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: shardwire-secrets
                  key: redis-password
          startupProbe:
            httpGet:
              path: /actuator/health/liveness
              port: http
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /actuator/health/liveness
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /actuator/health/readiness
              port: http
            periodSeconds: 3
            timeoutSeconds: 3
          lifecycle:
            # New connections keep arriving until every node has heard that this pod is leaving.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: 64Mi
---
apiVersion: v1
kind: Service
metadata:
  name: bus-router
spec:
  selector:
    app.kubernetes.io/name: bus-router
  ports:
    - name: http
      port: 8082
      targetPort: http
    - name: mqtt
      port: 1883
      targetPort: mqtt
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bus-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: bus-router
