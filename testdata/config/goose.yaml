GOOSE_MODE: auto
extensions:
  developer:
    enabled: true
    type: builtin
    name: developer
    bundled: true
  notes:
    enabled: true
    type: stdio
    name: notes
    cmd: npx
    args:
    - -y
    - notes@1.2.3
    envs:
      LIMIT: '500'
    env_keys: []
    timeout: 300
    bundled: null
  wiki:
    enabled: false
    type: streamable_http
    name: wiki
    uri: https://wiki.example/mcp
    envs: {}
    env_keys: [WIKI_TOKEN]
    headers:
      Authorization: Bearer ${WIKI_TOKEN}
