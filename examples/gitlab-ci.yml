# Add to .gitlab-ci.yml. It is written for this repository: in yours, put
# mcpcall on the PATH your own way, and check where your config is.
mcp-servers:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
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

# Shows what a merge request approves.
mcp-changes:
  image: golang:1.26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  script:
    - go install .
    - cd examples
    - mcpcall diff --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --markdown mcp-changes.md
  allow_failure:
    exit_codes: 6 # the lock changed, which is for the reviewer to judge
  artifacts:
    when: always
    expose_as: MCP changes
    paths:
      - examples/mcp-changes.md
