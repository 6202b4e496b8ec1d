"""The hosts' names for the moments of a conversation."""

MOMENTS = {
    "SessionStart": "start",
    "sessionStart": "start",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "PreToolUse": "edit",
    "BeforeTool": "edit",
    "AfterTool": "edit",
    "postToolUse": "edit",
    "PreCompact": "compact",
    "PreCompress": "compact",
    "preCompact": "compact",
    "SessionEnd": "end",
    "sessionEnd": "end",
}

# What `quire setup` registers: each host's events, with the matcher of those that need one.
# Gemini CLI and Cursor take no context before a tool runs, so there Quire speaks once a file has
# been read, which comes before editing it. Cursor takes none with a prompt.
HOST_EVENTS: dict[str, dict[str, str | None]] = {
    "claude": {
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "Edit|MultiEdit|NotebookEdit|Write",
        "PreCompact": None,
        "SessionEnd": None,
    },
    "codex": {
        "SessionStart": None,
        "UserPromptSubmit": None,
        "PreToolUse": "apply_patch",
        "PreCompact": None,
        "SessionEnd": None,
    },
    "gemini": {
        "SessionStart": None,
        "BeforeAgent": None,
        "AfterTool": "read_file|replace|write_file",
        "PreCompress": None,
        "SessionEnd": None,
    },
    "cursor": {
        "sessionStart": None,
        "postToolUse": "Read|Write",
        "preCompact": None,
        "sessionEnd": None,
    },
}
