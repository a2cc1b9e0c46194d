# Lets the workers run shipped bots, each in its sandbox. Give it as a second --file.
services:
  worker:
    environment:
      PLYWORKS_SHIPPED_CODE: sandbox
    # The container still has no capabilities, and its user is not root.
    security_opt:
      - seccomp=unconfined # Docker's filter denies new namespaces.
      - apparmor=unconfined # Its profile denies mounts.
      - systempaths=unconfined # Linux mounts no new /proc while parts of the old one are hidden.
