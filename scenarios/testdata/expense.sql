-- The claims, and the budget of each kind.
CREATE TABLE claims (id TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE budgets (kind TEXT PRIMARY KEY, free INTEGER NOT NULL CHECK (free >= 0));
INSERT INTO budgets VALUES ('café', 100), ('taxi', 100);
