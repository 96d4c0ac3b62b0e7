-- Opens the transaction of `flagfall migrate`, makes the tables that record what has been applied,
-- and lists the migrations that have been.
BEGIN;
SELECT pg_advisory_xact_lock(hashtext('flagfall migrate'));
-- A function may call one that a later file defines.
SET LOCAL check_function_bodies = off;
-- PostgreSQL then writes every name with its schema, in messages and in lists alike.
SET LOCAL search_path = pg_catalog;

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
