# The configuration for compose.yaml. docs/configuration.md lists every key.
store: postgres://loopgate@postgres:5432/loopgate
data_dir: /var/lib/loopgate

tokens:
  - { name: operator, role: operator, secret: "${OPERATOR_TOKEN}" }
  - { name: agent, role: agent, secret: "${AGENT_TOKEN}", lanes: ["*"], repos: [app] }

repos:
  app:
    url: "${REPO_URL}"
    # For tests-pass and red-green:
    # tests:
    #   setup: npm ci
    #   setup_inputs: ["package*.json"]
    #   command: node --test --test-reporter=junit --test-reporter-destination=report.xml
    #   junit: report.xml
