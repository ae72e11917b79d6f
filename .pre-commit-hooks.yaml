# Each hook analyses the whole project, and reports the findings whose trace
# touches a file in the commit. require_serial keeps that to a single run.
- id: agentlint
  name: agentlint
  description: Trace model-controlled text to dangerous sinks. Builds from source, which needs a C compiler.
  language: golang
  entry: agentlint --force-exclude
  args: [--]
  types_or: [python, jupyter, go]
  require_serial: true
  minimum_pre_commit_version: 3.0.0

- id: agentlint-system
  name: agentlint
  description: Trace model-controlled text to dangerous sinks. Runs the agentlint on your PATH.
  language: system
  entry: agentlint --force-exclude
  args: [--]
  types_or: [python, jupyter, go]
  require_serial: true
  minimum_pre_commit_version: 3.0.0
