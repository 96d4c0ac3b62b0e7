-- Opens a migration's transaction, and makes the tables that record what has been applied.
BEGIN;
SELECT pg_advisory_xact_lock(hashtext('flagfall migrate'));
SET LOCAL check_function_bodies = off;

CREATE SCHEMA IF NOT EXISTS flagfall;

CREATE TABLE IF NOT EXISTS flagfall.migrations (
    name       text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE IF NOT EXISTS flagfall.functions (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    digest   text NOT NULL
);

SELECT name FROM flagfall.migrations ORDER BY name;
