apiVersion: v1
kind: Service
metadata:
  name: plyworks-redis
spec:
  clusterIP: None
  selector: { plyworks/part: redis }
  ports: [{ name: redis, port: 6379 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: plyworks-redis
spec:
  serviceName: plyworks-redis
  replicas: 1
  selector:
    matchLabels: { plyworks/part: redis }
  template:
    metadata:
      labels: { plyworks/part: redis }
    spec:
      automountServiceAccountToken: false
      securityContext:
        { runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: redis
          image: redis:7.2
          workingDir: /data
          # The password comes on standard input, since every user can read a command line.
          command:
            - sh
            - -c
            - |
              umask 077
              exec redis-server - <<END
              requirepass "`cat /run/secrets/plyworks/password`"
              appendonly yes
              appendfsync always
              # This lets Plyworks relax that for the writes that it acknowledges to nobody.
              syslog-ident plyworks-acknowledged
              save ""
              maxmemory 1gb
              maxmemory-policy noeviction
              END
          ports: [{ name: redis, containerPort: 6379 }]
          readinessProbe:
            exec:
              command:
                - sh
                - -c
                - REDISCLI_AUTH=`cat /run/secrets/plyworks/password` redis-cli exists x | grep -qx 0
            periodSeconds: 3
            timeoutSeconds: 3
          # Twice maxmemory, for the copy that Redis makes while it rewrites its log.
          resources: { requests: { cpu: 250m, memory: 2Gi }, limits: { memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: secrets, mountPath: /run/secrets/plyworks, readOnly: true }
      volumes:
        - name: secrets
          secret: { secretName: plyworks, items: [{ key: password, path: password }] }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 8Gi } }
