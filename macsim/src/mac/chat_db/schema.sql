-- Only the columns that are modelled. Each index has a real counterpart on the same columns.
CREATE TABLE handle (ROWID INTEGER PRIMARY KEY, id TEXT NOT NULL, service TEXT NOT NULL, UNIQUE (id, service));
CREATE TABLE chat (
  ROWID INTEGER PRIMARY KEY, guid TEXT NOT NULL UNIQUE, chat_identifier TEXT, service_name TEXT, display_name TEXT
);
CREATE TABLE message (
  ROWID INTEGER PRIMARY KEY, guid TEXT NOT NULL UNIQUE, text TEXT, handle_id INTEGER DEFAULT 0, subject TEXT,
  attributedBody BLOB, service TEXT, error INTEGER DEFAULT 0, date INTEGER, is_finished INTEGER DEFAULT 0,
  is_from_me INTEGER DEFAULT 0, is_read INTEGER DEFAULT 0, is_system_message INTEGER DEFAULT 0,
  is_sent INTEGER DEFAULT 0, item_type INTEGER DEFAULT 0, associated_message_guid TEXT,
  associated_message_type INTEGER DEFAULT 0, thread_originator_guid TEXT, date_retracted INTEGER,
  date_edited INTEGER, associated_message_emoji TEXT, schedule_type INTEGER DEFAULT 0,
  group_title TEXT, balloon_bundle_id TEXT, payload_data BLOB, message_summary_info BLOB
);
CREATE TABLE attachment (
  ROWID INTEGER PRIMARY KEY, filename TEXT, mime_type TEXT, transfer_name TEXT, total_bytes INTEGER DEFAULT 0,
  hide_attachment INTEGER DEFAULT 0, is_sticker INTEGER DEFAULT 0, emoji_image_short_description TEXT
);
CREATE TABLE chat_handle_join (chat_id INTEGER, handle_id INTEGER, UNIQUE (chat_id, handle_id));
CREATE TABLE chat_message_join (
  chat_id INTEGER, message_id INTEGER, message_date INTEGER DEFAULT 0, PRIMARY KEY (chat_id, message_id)
);
CREATE TABLE message_attachment_join (message_id INTEGER, attachment_id INTEGER, UNIQUE (message_id, attachment_id));

CREATE INDEX chats_by_identifier ON chat (chat_identifier);
CREATE INDEX chats_by_member ON chat_handle_join (handle_id);
CREATE INDEX joins_by_chat ON chat_message_join (chat_id);
CREATE INDEX joins_by_chat_and_date ON chat_message_join (chat_id, message_date, message_id);
CREATE INDEX joins_by_date ON chat_message_join (message_date, message_id);
CREATE INDEX joins_by_message ON chat_message_join (message_id);
CREATE INDEX files_by_attachment ON message_attachment_join (attachment_id);
CREATE INDEX files_by_message ON message_attachment_join (message_id);
CREATE INDEX messages_by_date ON message (date);
CREATE INDEX messages_by_failure ON message (is_finished, is_from_me, error);
CREATE INDEX messages_by_handle ON message (handle_id, date);
CREATE INDEX messages_by_read ON message (is_read, is_from_me, is_finished);
CREATE INDEX messages_by_sent ON message (is_sent, is_from_me, error);
CREATE INDEX messages_by_target ON message (associated_message_guid) WHERE associated_message_guid IS NOT NULL;
CREATE INDEX messages_by_thread ON message (thread_originator_guid);
