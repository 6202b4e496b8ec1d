-- How each kind of row in reading/rows.py is stored. `incoming` holds the rows of that kind, in
-- the order of their file; :session, :agent, :source and :file describe the batch.
-- `{given}` updates those of the kind's optional fields that the row has a value for.
-- A `WHERE true` keeps ON CONFLICT from being read as part of a join.

-- kind: Message
-- A message that another session has already is shared. The senior of the two owns it.
INSERT OR IGNORE INTO message_copies
SELECT iif(ours.seniority < theirs.seniority, theirs.id, ours.id), uuid
FROM incoming CROSS JOIN messages AS m USING (uuid)
CROSS JOIN sessions AS theirs ON theirs.id = m.session_id AND theirs.id != :session
CROSS JOIN sessions AS ours ON ours.id = :session;

INSERT INTO messages (
    uuid, session_id, type, role, parent_uuid, timestamp, text, content_type, is_meta, visibility,
    model, is_sidechain, agent_id, input_tokens, output_tokens, cwd, skill, source, file_id,
    file_offset, cached_tokens, git_branch
)
SELECT i.uuid, :session, role, role, iif(l.node IS NULL, parent_uuid, l.uuid), timestamp, text,
       content_type, is_meta, visibility, model,
       agent_id IS NOT NULL, agent_id, input_tokens, output_tokens, cwd, skill, :source, :file,
       file_offset, cached_tokens, git_branch
FROM incoming AS i LEFT JOIN message_links AS l ON l.session_id = :session AND l.node = parent_uuid
WHERE true
ON CONFLICT (uuid) DO UPDATE SET
    session_id = :session, parent_uuid = excluded.parent_uuid, timestamp = excluded.timestamp,
    text = excluded.text, content_type = excluded.content_type, is_meta = excluded.is_meta,
    visibility = excluded.visibility, model = excluded.model, type = excluded.type,
    role = excluded.role, cwd = excluded.cwd, skill = excluded.skill,
    git_branch = excluded.git_branch,
    is_sidechain = excluded.is_sidechain, agent_id = excluded.agent_id,
    input_tokens = coalesce(excluded.input_tokens, input_tokens),
    output_tokens = coalesce(excluded.output_tokens, output_tokens),
    cached_tokens = coalesce(excluded.cached_tokens, cached_tokens),
    file_id = :file, file_offset = excluded.file_offset
WHERE CASE WHEN session_id = :session
    -- A subagent's file may repeat lines of the main one.
    THEN excluded.agent_id IS NULL OR excluded.agent_id IS agent_id
    ELSE NOT EXISTS (
        SELECT 1 FROM message_copies AS c WHERE c.session_id = :session AND c.uuid = excluded.uuid
    )
END;

-- kind: Link
REPLACE INTO message_links
SELECT :session, i.node, iif(l.node IS NULL, i.uuid, l.uuid)
FROM incoming AS i LEFT JOIN message_links AS l ON l.session_id = :session AND l.node = i.uuid;

-- kind: Amendment
UPDATE messages SET
    input_tokens = coalesce(a.input_tokens, messages.input_tokens),
    output_tokens = coalesce(a.output_tokens, messages.output_tokens),
    cached_tokens = coalesce(a.cached_tokens, messages.cached_tokens),
    turn_duration_ms = coalesce(a.turn_duration_ms, messages.turn_duration_ms),
    is_meta = coalesce(a.is_meta, messages.is_meta)
FROM (
    SELECT uuid, max(input_tokens) AS input_tokens, max(output_tokens) AS output_tokens,
           max(cached_tokens) AS cached_tokens, max(turn_duration_ms) AS turn_duration_ms,
           min(is_meta) AS is_meta
    FROM incoming GROUP BY uuid
) AS a
WHERE messages.uuid = a.uuid;

-- kind: ToolCall
INSERT INTO tool_calls (id, message_uuid, session_id, name, input_json, calls_quire)
SELECT id, message_uuid, m.session_id, name, input_json, calls_quire
FROM incoming CROSS JOIN messages AS m ON m.uuid = message_uuid WHERE true
ON CONFLICT (id) DO UPDATE SET
    message_uuid = excluded.message_uuid, session_id = excluded.session_id, name = excluded.name,
    input_json = excluded.input_json, calls_quire = excluded.calls_quire;

-- kind: ToolAction
UPDATE tool_calls SET
    category = a.category, command = a.command, description = a.description, diff = a.diff,
    file_path = coalesce(a.file_path, tool_calls.file_path)
FROM (SELECT *, max(ordinal) FROM incoming GROUP BY tool_use_id) AS a WHERE id = a.tool_use_id;

-- kind: ToolFile
INSERT INTO tool_files (tool_use_id, path, added)
SELECT tool_use_id, path, added FROM incoming CROSS JOIN tool_calls ON id = tool_use_id WHERE true
ON CONFLICT DO UPDATE SET added = coalesce(nullif(excluded.added, ''), added, excluded.added);

-- kind: ToolResult
-- Only a command has an exit status. The text of any other result may just look like one.
INSERT INTO tool_results (
    tool_use_id, message_uuid, session_id, content, is_error, exit_code, file_path
)
SELECT tool_use_id, message_uuid, m.session_id, content, is_error OR coalesce(status, 0) != 0,
       status, file_path
FROM (
    SELECT *, (
        SELECT i.exit_code FROM tool_calls
        WHERE id = i.tool_use_id AND (category = 'shell' OR command IS NOT NULL)
    ) AS status
    FROM incoming AS i
) CROSS JOIN messages AS m ON m.uuid = message_uuid WHERE true
ON CONFLICT (tool_use_id) DO UPDATE SET
    message_uuid = excluded.message_uuid, session_id = excluded.session_id,
    content = excluded.content, is_error = excluded.is_error, exit_code = excluded.exit_code,
    file_path = excluded.file_path;

-- kind: ToolOutcome
UPDATE tool_results SET
    is_error = max(tool_results.is_error, o.is_error),
    exit_code = coalesce(nullif(tool_results.exit_code, 0), o.exit_code, tool_results.exit_code)
FROM (SELECT tool_use_id, max(is_error) AS is_error, exit_code FROM incoming GROUP BY 1) AS o
WHERE tool_results.tool_use_id = o.tool_use_id;

-- kind: Summary
REPLACE INTO summaries
SELECT id, m.session_id, m.timestamp, i.source, m.text, m.visibility, i.input_tokens,
       i.output_tokens, i.cached_tokens
FROM incoming AS i CROSS JOIN messages AS m ON m.uuid = id WHERE m.text IS NOT NULL;

-- kind: Subagent
INSERT INTO subagents (agent_id, session_id, parent_tool_use_id, agent_type, description)
SELECT agent_id, :session, parent_tool_use_id,
       coalesce(agent_type, input_json ->> 'subagent_type'),
       coalesce(incoming.description, input_json ->> 'description')
FROM incoming LEFT JOIN tool_calls ON id = parent_tool_use_id AND json_valid(input_json)
WHERE :agent IS NOT NULL OR EXISTS (SELECT 1 FROM sessions WHERE id = :session)
ON CONFLICT (agent_id) DO UPDATE SET
    session_id = iif(agent_id IS :agent, :session, session_id),
    parent_tool_use_id = coalesce(parent_tool_use_id, excluded.parent_tool_use_id),
    agent_type = coalesce(excluded.agent_type, agent_type),
    description = coalesce(excluded.description, description);

-- kind: Workflow
INSERT INTO workflows
SELECT run_id, :session, task_id, script, result_json, timestamp, agent_count, duration_ms,
       total_tokens, status, workflow_name
FROM incoming WHERE :agent IS NOT NULL OR EXISTS (SELECT 1 FROM sessions WHERE id = :session)
ON CONFLICT (run_id) DO UPDATE SET {given};

-- kind: WorkflowAgent
INSERT INTO workflow_agents
SELECT agent_id, run_id, :session, agent_type, description, phase, label, model, state,
       duration_ms, tokens, tool_calls
FROM incoming WHERE :agent IS NOT NULL OR EXISTS (SELECT 1 FROM sessions WHERE id = :session)
ON CONFLICT (agent_id) DO UPDATE SET {given};

-- kind: Title
UPDATE sessions SET title = t.title, title_rank = t.rank
FROM (SELECT session_id, title, rank, max(ordinal) FROM incoming GROUP BY session_id) AS t
WHERE id = t.session_id AND t.rank >= title_rank
  AND (:file IS NULL OR id NOT IN (SELECT id FROM censored_sessions));

-- kind: MessageTitle
REPLACE INTO message_titles SELECT uuid, title, :session FROM incoming
WHERE uuid NOT IN forgotten_messages AND NOT EXISTS (
    SELECT 1 FROM messages AS m JOIN censored_sessions ON id = session_id WHERE m.uuid = incoming.uuid
);

UPDATE sessions SET title = (SELECT title FROM default_titles WHERE id = sessions.id)
WHERE title_rank = 0 AND id IN (SELECT session_id FROM incoming CROSS JOIN messages USING (uuid));

-- kind: Withdrawal
-- While a file is read again, `seq` does not give the order of its messages.
UPDATE messages SET visibility = 'inactive'
WHERE file_id = :file AND visibility = 'visible'
  AND CASE WHEN (SELECT rereading FROM index_state WHERE file_id = :file) IS NULL
    THEN seq >= coalesce((SELECT seq FROM incoming CROSS JOIN messages ON uuid = first), 0)
    ELSE uuid IN (
        SELECT uuid FROM reread_messages WHERE file_id = :file AND position >= coalesce((
            SELECT position FROM incoming
            CROSS JOIN reread_messages ON file_id = :file AND uuid = first
        ), 0)
    )
  END;

-- kind: Cut
UPDATE messages SET visibility = 'inactive'
WHERE file_id = (SELECT file_id FROM incoming CROSS JOIN index_state ON jsonl_path = path)
  AND file_offset >= (SELECT "offset" FROM incoming) AND visibility = 'visible';

-- kind: Leaf
UPDATE messages SET visibility = iif(visibility = 'visible', 'inactive', 'visible')
WHERE session_id = :session AND file_offset IS NOT NULL AND visibility != 'hidden'
  AND (visibility = 'visible') != (uuid IN (
    WITH RECURSIVE path (uuid) AS (
        SELECT uuid FROM message_links
        WHERE session_id = :session AND node = (SELECT node FROM incoming)
        UNION SELECT parent_uuid FROM path JOIN messages USING (uuid)
    )
    SELECT uuid FROM path WHERE uuid IS NOT NULL
));
