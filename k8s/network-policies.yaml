apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis-for-the-services
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: redis
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: service
      ports:
        - port: redis
---
# Game servers and Prometheus: kubectl label namespace <theirs> shardwire/access=all
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services-for-each-other-and-servers
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/component: service
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: service
        - namespaceSelector:
            matchLabels:
              shardwire/access: all
      ports:
        - port: http
        - port: mqtt
---
# The ingress controller that players come through: kubectl label namespace <its> shardwire/access=gateway
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-for-players
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: p2p-gateway
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              shardwire/access: gateway
      ports:
        - port: http
