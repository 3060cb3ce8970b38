BEGIN TRANSACTION;
CREATE TABLE accounts (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE,
    email         TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    admin         BOOLEAN NOT NULL,
    disabled      BOOLEAN NOT NULL,
    created       BIGINT NOT NULL
);
INSERT INTO "accounts" VALUES('vozy2crassggvfew','demo','demo','','$argon2id$v=19$m=19456,t=2,p=1$UjU0T1FIS1dKSVlPM0NDUDNSWDVUWk01Sko$onzqyTA4ZvZtKIWS7QPD685Ies3XbUT/A/zwCSk4KNA',1,0,1798184274823571);
CREATE TABLE answers (
    evaluation_id TEXT NOT NULL REFERENCES evaluations (id) ON DELETE CASCADE,
    case_id       TEXT NOT NULL,
    digest        TEXT NOT NULL,
    answer        BYTEA NOT NULL,
    PRIMARY KEY (evaluation_id, case_id)
);
INSERT INTO "answers" VALUES('7cgty5p7nnfowdxg','a','665d65d9398785057b01404ac7d8b7ff3e28fe0450ddc50e12d903105f55e421',X'28B52FFD04000102007B22636173655F6964223A2261222C227374646F7574223A22315C6E222C22657869745F636F6465223A302C226475726174696F6E223A302E3030343331347DF2A3D23C');
INSERT INTO "answers" VALUES('7cgty5p7nnfowdxg','b','a9ea2bf9fb61d6e46f72ed0099dad3a023aab591d3af53f52800e95b20a09cdb',X'28B52FFD04000102007B22636173655F6964223A2262222C227374646F7574223A22325C6E222C22657869745F636F6465223A302C226475726174696F6E223A302E3030303733397DF53417AE');
CREATE TABLE board_rows (
    id         TEXT PRIMARY KEY,
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    graded_by  TEXT NOT NULL,
    name       TEXT NOT NULL,
    repo       TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    path       TEXT NOT NULL,
    code       TEXT NOT NULL,
    -- The next four follow from the row's runs; they are kept so that a board reads no runs.
    shown      TEXT NOT NULL,
    score      DOUBLE PRECISION,
    runs       INTEGER NOT NULL,
    sent       INTEGER NOT NULL,
    hidden     BOOLEAN NOT NULL,
    withdrawn  BOOLEAN NOT NULL,
    -- The version's revision when the row last changed.
    revision   BIGINT NOT NULL
);
INSERT INTO "board_rows" VALUES('9f21299e3defbcea7104','qo33o4r37tq6pqyk','vozy2crassggvfew','self','solver','file:///srv/demo/git/demo','8d358d29e785c690c0e0a9813dc76ed0d6f237d5','solver','25f5eb057c756690','{"id":"ts2hczckox342pgs","local_id":"2026-12-25T07:37:52","started":"2026-12-25T07:37:52.209788Z","submitted":"2026-12-25T07:37:55.022407021Z","score":0.5,"interval":[0.09453120463920084,0.9054687953607992],"cost_source":"unknown","seconds":0.005053}',0.5,1,1,0,0,1);
INSERT INTO "board_rows" VALUES('590ad9f34ba3a8049852','qo33o4r37tq6pqyk','vozy2crassggvfew','site','solver','file:///srv/demo/git/demo','8d358d29e785c690c0e0a9813dc76ed0d6f237d5','solver','25f5eb057c756690','{"id":"7cgty5p7nnfowdxg","local_id":"7cgty5p7nnfowdxg","started":"2026-12-25T07:37:55.333009Z","submitted":"2026-12-25T07:37:55.333009Z","score":0.5,"interval":[0.09453120463920084,0.9054687953607992],"cost_source":"unknown","seconds":0.005053}',0.5,1,1,0,0,3);
CREATE TABLE evaluations (
    id            TEXT PRIMARY KEY,
    version_id    TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    account_id    TEXT NOT NULL REFERENCES accounts (id),
    client_run_id TEXT NOT NULL,
    header        TEXT NOT NULL,
    state         TEXT NOT NULL,
    answered      INTEGER NOT NULL DEFAULT 0,
    bytes         BIGINT NOT NULL DEFAULT 0,
    -- When its last answer came, which is what the daily quota counts.
    charged       BIGINT NOT NULL DEFAULT 0,
    -- Until when it is left to the queue, or to the worker that keeps renewing this.
    lease         BIGINT NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    failure       TEXT NOT NULL DEFAULT '',
    created       BIGINT NOT NULL,
    UNIQUE (account_id, version_id, client_run_id)
);
INSERT INTO "evaluations" VALUES('7cgty5p7nnfowdxg','qo33o4r37tq6pqyk','vozy2crassggvfew','800470307e0256dfa4df21e9544662a5','{"provenance":{"solution":{"repo":"file:///srv/demo/git/demo","commit":"8d358d29e785c690c0e0a9813dc76ed0d6f237d5","subdirectory":"solver","issue":null},"task":{"repo":"file:///srv/demo/git/demo","commit":"8d358d29e785c690c0e0a9813dc76ed0d6f237d5","subdirectory":"task","issue":null}},"solution_name":null,"profile":{"model":[],"framework":[]}}','graded',2,4,1798184275335572,1798184290365893,1,'',1798184275333009);
CREATE TABLE fetched (
    repo_key   TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    path       TEXT NOT NULL,
    tree       TEXT NOT NULL,
    PRIMARY KEY (repo_key, commit_sha, path)
);
INSERT INTO "fetched" VALUES('file:///srv/demo/git/demo','8d358d29e785c690c0e0a9813dc76ed0d6f237d5','','c79307deb5834e8b6d5bf31b7e57a40a47aee32b');
CREATE TABLE goose_db_version (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO "goose_db_version" VALUES(1,0,1,'2026-12-25 07:37:53');
INSERT INTO "goose_db_version" VALUES(2,1,1,'2026-12-25 07:37:53');
INSERT INTO "goose_db_version" VALUES(3,2,1,'2026-12-25 07:37:53');
CREATE TABLE identities (
    provider   TEXT NOT NULL,
    subject    TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (provider, subject)
);
CREATE TABLE reports (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    report BYTEA NOT NULL
);
INSERT INTO "reports" VALUES('ts2hczckox342pgs',X'28B52FFD64F5037D120032EB75224089560028DD42D20F641BD3CCC627569B0B8F7981DF2523D03283431F779E79DE0B51F4660794F3E9B2A0F1DF26BB643F09A4C153B2A70C6AA978BA7B7FEC63EDA7E8514EF80EBE77B28032F4A8FDE4AEF031C5DAC7DACAA296C7031919B1BA591F3A657B4A2CC761D441591CA6391816E5202A191AA596A31C0C6A25CA627014A2107BC81CCD34BEA7B577BC70D560ED21A392726DBA67CAB0111943DF73EB2AE7931644253483A03A234351F673447EBA4212447D1FE59BCD8EA7C19A3E4509C49ED1F28021D68AA704620FD949E88F3DC3A790DD6088C587699CA460BEF8144F576A950A681AC6510B59CB32CA326A6059022B11382CB5BE6FB43E943D8E69333A21ACF16976AC174F890540E502202900CA528EC22882143DBC70D5E0894ED99EA2D3C6DDB27D1FE564DC8E69E306023F3DF9BEF96046F6D0C80BF694ECB9659B7FEC677B4D197A32248A412944B1AEEE49EDD9C9F6D087C04F67DFBBF7F064ED0FC47E525827F73379B2F6143126A38CC9E85304618D7BAE73BEA7373BA09CDF27B4A48DFB39823A9FBE3846598A83538E0F4C734AD2384CB16ACA39B4A561D859AE5914D77C4F1F04C9F67409B12BD0B72848885DC1D1B350282CC3A7F85E36B8FFD847F9688572FEB1E716596487ECC61F012A00D464637A48A27B74441339E080366823C1BA26E5286F7B4C420AC110249C206E980AB870940C3133499424C80C560CF5410C32418C1DBC5B0CDB22DF4F100B36A2580DD8C1717D06E414E24105A27A7238F302E00EC80CCC02D004CD05198705C639216B0C95C9BB7C68D886EF72E720522305ED4EF9A1');
INSERT INTO "reports" VALUES('7cgty5p7nnfowdxg',X'28B52FFD64B8030D1200B22A752240895600281D62D30F645BD51CC297EC361E7CE90BBF41C6CA22666B0D779E79DE0B5144200D9E0E7BDAA096CDD31D84E7904D8C0A2349A08E53BE7FF08F7DACFD143DCAF940C7F74F16508618B59FDCF581AD59FB589B252A7974C87810EB9B95A153BAA7C55A16452158B228090492A8A5A01292506A2D0C81A8756009B2A88252EC9FD668A6113EADFD63E75583B57F1A95946BD33D537E18B131F43DBBAE72322929A8846E1054676428CA868DC84FFF3E4A389B1B0CA3357D8A168AFD414B0743AD9BA78562FFF093D01F7B7E60239BC1508B0C43D8B2908209236C9EAED42A15B028C5182B24C92A6C1535902C817510402CB5BE77B432B4318F69373A9FA746A6F9B5769E160B804A07203100B6D4C214459022869D570D9EE894EE293A75DC2DDDF751CEC6FD983A6620F0D30FDF373B666C0C8DECB4A7C39E5BBAF9C77E3AD894A127E4C010A50AAA757D4F6ACF4F3A8642047E7AFBFE418667737F28F6933E7572339367734FD1C16CF46036FA143D4F8D7BAE73C2A737371E39BF4F68491D377C04753E3D790A5B0DE2A9C708C53D76482C4DB1726A41B824A1F0B25E22612FF13D851024DDD325C4CF40A16390103F43A3A7C160587E60F3BD6470FFB18F12D2FAC8F9C79E5D6C911BB2197F042600048B8063191048310CC5EC3949082418227313C40D5301170EB745CC4C121B09326F1543691083381063C2ED16C3B6C8F713C482A228561876705C9F013985785081A89E1CCEBC00B8033203B30034417341C66181714EC81A4365F22E1F1AB6E1BBDC3988D4480125D7039D');
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
INSERT INTO "river_job" VALUES(1,X'CC15276964C71037636774793570376E6E666F77647867',1,'2026-12-25 07:37:55.365',X'CB1FC71D766D5F323032365F31325F32355430375F33375F35335F323638383733','2026-12-25 07:37:55.335',NULL,'2026-12-25 07:37:55.431','grade',3,X'CC26C71272697665723A756E697175655F6E6F6E6365C71061666632343436666536633839396431',1,'default','completed','2026-12-25 07:37:55.335',X'0B',NULL,NULL);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO "river_migration" VALUES('main',1,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',2,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',3,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',4,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',5,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',6,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',7,'2026-12-25 07:37:53');
INSERT INTO "river_migration" VALUES('main',8,'2026-12-25 07:37:53');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
INSERT INTO "river_notification" VALUES(1,'2026-12-25 07:37:55.336','{"queue": "default"}','river_insert');
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO "river_queue" VALUES('default','2026-12-25 07:37:53.269',X'0C',NULL,'2026-12-25 07:37:53.269');
CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    identity   TEXT NOT NULL UNIQUE,
    row_id     TEXT NOT NULL REFERENCES board_rows (id) ON DELETE CASCADE,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    facts      TEXT NOT NULL,
    created    BIGINT NOT NULL
);
INSERT INTO "runs" VALUES('ts2hczckox342pgs','267f4cca214041195f202ac9a719d368f4ef11bade3707e5e170e4adc62fd71f','9f21299e3defbcea7104','vozy2crassggvfew','{"id":"ts2hczckox342pgs","local_id":"2026-12-25T07:37:52","started":"2026-12-25T07:37:52.209788Z","submitted":"2026-12-25T07:37:55.022407021Z","score":0.5,"interval":[0.09453120463920084,0.9054687953607992],"cost_source":"unknown","seconds":0.005053}',1798184275022407);
INSERT INTO "runs" VALUES('7cgty5p7nnfowdxg','7cgty5p7nnfowdxg','590ad9f34ba3a8049852','vozy2crassggvfew','{"id":"7cgty5p7nnfowdxg","local_id":"7cgty5p7nnfowdxg","started":"2026-12-25T07:37:55.333009Z","submitted":"2026-12-25T07:37:55.333009Z","score":0.5,"interval":[0.09453120463920084,0.9054687953607992],"cost_source":"unknown","seconds":0.005053}',1798184275333009);
CREATE TABLE secrets (
    hash       TEXT PRIMARY KEY,
    id         TEXT NOT NULL,
    kind       TEXT NOT NULL,
    account_id TEXT REFERENCES accounts (id),
    label      TEXT NOT NULL,
    created    BIGINT NOT NULL,
    expires    BIGINT
);
INSERT INTO "secrets" VALUES('72ca4b1c4d4ae620e37632b4367188f96804d26e622cb4c88f50eaeb4282aebf','mkbamk73t2ur64uu','setup',NULL,'',1798184273258556,1798270673258556);
INSERT INTO "secrets" VALUES('e0b027b28c061c5515adb7553769bb5b4b8095f8794ea256216538e6a6fc6de7','uee5cie2he5rb5sd','token','vozy2crassggvfew','tp admin',1798184274827141,NULL);
CREATE TABLE settings (
    name    TEXT PRIMARY KEY,
    setting TEXT NOT NULL
);
INSERT INTO "settings" VALUES('allow-repo','["file:///srv/demo/git"]');
CREATE TABLE tasks (
    id        TEXT PRIMARY KEY,
    owner_id  TEXT NOT NULL REFERENCES accounts (id),
    title     TEXT NOT NULL,
    summary   TEXT NOT NULL,
    tags      TEXT NOT NULL,
    search    TEXT NOT NULL,
    private   BOOLEAN NOT NULL,
    metric    TEXT NOT NULL,
    direction TEXT NOT NULL,
    created   BIGINT NOT NULL
);
INSERT INTO "tasks" VALUES('echo','vozy2crassggvfew','echo','','[]','echo echo ',0,'score','desc',1798184274948485);
CREATE TABLE version_contents (
    version_id TEXT PRIMARY KEY REFERENCES versions (id) ON DELETE CASCADE,
    content    BYTEA NOT NULL
, overlay_files BYTEA, findings TEXT NOT NULL DEFAULT '[]');
INSERT INTO "version_contents" VALUES('qo33o4r37tq6pqyk',X'28B52FFD0400F901007B22726561646D65223A22222C226361736573223A5B7B226964223A2261227D2C7B226964223A2262227D5D2C22696E70757473223A22696E70757473227D369F3E36',NULL,'[{"severity":"warning","code":"answer-copied","message":"an input is a copy of an expected file: a","remedy":"remove the copy from the inputs"},{"severity":"warning","code":"rewards-echo","message":"the judge rewards a copy of the input: a","remedy":"judge only the final answer, as --extract does, or reword the question"}]');
CREATE TABLE versions (
    id          TEXT PRIMARY KEY,
    task_id     TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    repo        TEXT NOT NULL,
    repo_key    TEXT NOT NULL,
    commit_sha  TEXT NOT NULL,
    path        TEXT NOT NULL,
    -- Empty for a public task and the owner for a private one, so that a report finds one version.
    audience    TEXT NOT NULL,
    tree        TEXT NOT NULL,
    cases_total INTEGER NOT NULL,
    revision    BIGINT NOT NULL DEFAULT 0,
    created     BIGINT NOT NULL, overlay TEXT NOT NULL DEFAULT '', admission TEXT NOT NULL DEFAULT '', epoch BIGINT NOT NULL DEFAULT 0,
    UNIQUE (repo_key, path, commit_sha, audience)
);
INSERT INTO "versions" VALUES('qo33o4r37tq6pqyk','echo','file:///srv/demo/git/demo','file:///srv/demo/git/demo','8d358d29e785c690c0e0a9813dc76ed0d6f237d5','task','','a7820c4cab57e8908bd0dab040d5e37ce50fc021',2,3,1798184274948477,'','admitted',1);
CREATE INDEX secrets_by_account ON secrets (account_id, kind);
CREATE INDEX versions_by_task ON versions (task_id, created);
CREATE INDEX board_rows_by_version ON board_rows (version_id, revision);
CREATE INDEX runs_by_row ON runs (row_id);
CREATE INDEX runs_by_account ON runs (account_id, created);
CREATE INDEX evaluations_by_state ON evaluations (state, lease);
CREATE INDEX evaluations_by_version ON evaluations (version_id);
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('goose_db_version',3);
INSERT INTO "sqlite_sequence" VALUES('river_job',1);
INSERT INTO "sqlite_sequence" VALUES('river_notification',1);
COMMIT;
