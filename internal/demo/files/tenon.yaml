name: demo
status: true

sources:
  services:
    type: catalog
    path: services.json
    about: The web shop's services, with their owners and on-call contacts
  runbooks:
    type: files
    path: runbooks
    about: On-call runbooks
  notes:
    type: notes
    path: notes.jsonl
    max_length: 280
    about: Facts and decisions to remember

resources:
  config://app/settings:
    description: The web shop's environment, currency and feature flags.
    file: settings.json

prompts:
  review_pull_request:
    description: Review a pull request, with a focus of your choice.
    params:
      pr_url: {description: The pull request's URL}
      focus:
        description: What to look at hardest
        enum: [correctness, style, performance, security]
        default: correctness
    text: |
      Review the pull request at {pr_url}, looking hardest at {focus}.
      Give each finding with its file and line, the most serious first.
      Use find_service to name the team that owns each service it touches.
