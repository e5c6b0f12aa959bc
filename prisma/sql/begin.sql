-- `control` holds the tables, and the commands that the service may call. `guard` holds what only commands may call.
CREATE SCHEMA guard;
SET search_path = control, pg_temp;
