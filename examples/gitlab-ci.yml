# Add to .gitlab-ci.yml. It is written for this repository: in yours, put
# mcpcall on the PATH your own way, and check where your config is.
mcp-servers:
  image: golang:1.26
  before_script:
    - apt-get update && apt-get install -y npm
  script:
    - go install .
    - cd examples
    - mcpcall check --lock mcp.lock.json --wait 2m --retries 1 --junit mcp-report.xml
  artifacts:
    when: always
    reports:
      junit: examples/mcp-report.xml
