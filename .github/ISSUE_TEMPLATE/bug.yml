name: Bug report
description: Something does not work on your Mac
labels: [bug]
body:
  - type: textarea
    id: what-happened
    attributes:
      label: What happened?
      description: What you asked for, what you expected, and the exact error. Leave out anything private.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: The doctor's report
      description: >-
        In the client that has the trouble, ask your assistant to run its `doctor` tool with
        `self_test`, and paste the report. It holds no personal data.
        Or run the file that the client starts as `shortcuts-mcp doctor --own-permissions --self-test`.
        Leave out `--own-permissions` only if the trouble is on the command line.
        If the server does not start, paste the error.
      render: text
    validations:
      required: true
  - type: input
    id: client
    attributes:
      label: Client and its version
      placeholder: Claude Desktop, LM Studio, Terminal…
    validations:
      required: true
  - type: dropdown
    id: installed-with
    attributes:
      label: How did you install it?
      options:
        - The bundle (.mcpb)
        - The Claude Code plugin
        - npm
        - Homebrew
        - cargo install
        - Another way
    validations:
      required: true
