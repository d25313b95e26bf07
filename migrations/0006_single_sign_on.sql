-- Who a user is at an OpenID Connect provider. Such a user has no password.

ALTER TABLE users ADD COLUMN issuer TEXT;
ALTER TABLE users ADD COLUMN subject TEXT;
CREATE UNIQUE INDEX users_at_provider ON users (issuer, subject);
