-- The demo's users, all made up. After a change, build files/users.db again:
--
--   rm files/users.db && sqlite3 files/users.db < users.sql

PRAGMA page_size = 1024;

CREATE TABLE users ( -- People with an account at the web shop
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT NOT NULL UNIQUE,
  role TEXT NOT NULL CHECK (role IN ('admin', 'support', 'customer')),
  status TEXT NOT NULL CHECK (status IN ('active', 'inactive', 'suspended')),
  created_at TEXT NOT NULL -- The day of signing up, as YYYY-MM-DD
);

INSERT INTO users (id, name, email, role, status, created_at) VALUES
  (1, 'Alice Moreau', 'alice.moreau@example.com', 'admin', 'active', '2024-01-08'),
  (2, 'Bob Tanaka', 'bob.tanaka@example.com', 'support', 'active', '2024-01-30'),
  (3, 'Carla Mendes', 'carla.mendes@example.com', 'customer', 'active', '2024-02-23'),
  (4, 'Deepak Rao', 'deepak.rao@example.com', 'customer', 'inactive', '2024-03-09'),
  (5, 'Elin Berg', 'elin.berg@example.com', 'support', 'active', '2024-03-26'),
  (6, 'Farid Haddad', 'farid.haddad@example.com', 'customer', 'active', '2024-04-14'),
  (7, 'Grace Okafor', 'grace.okafor@example.com', 'admin', 'active', '2024-05-05'),
  (8, 'Hugo Lindqvist', 'hugo.lindqvist@example.com', 'customer', 'active', '2024-05-28'),
  (9, 'Inés Navarro', 'ines.navarro@example.com', 'customer', 'active', '2024-06-11'),
  (10, 'Jonas Weber', 'jonas.weber@example.com', 'customer', 'inactive', '2024-06-27'),
  (11, 'Keiko Mori', 'keiko.mori@example.com', 'customer', 'suspended', '2024-07-15'),
  (12, 'Liam O''Brien', 'liam.obrien@example.com', 'customer', 'active', '2024-08-04'),
  (13, 'Maya Cohen', 'maya.cohen@example.com', 'support', 'active', '2024-08-26'),
  (14, 'Nikolai Petrov', 'nikolai.petrov@example.com', 'customer', 'active', '2024-09-19'),
  (15, 'Olivia Smith', 'olivia.smith@example.com', 'customer', 'active', '2024-10-04'),
  (16, 'Pablo Ortega', 'pablo.ortega@example.com', 'customer', 'inactive', '2024-10-21'),
  (17, 'Qi Zhang', 'qi.zhang@example.com', 'customer', 'active', '2024-11-09'),
  (18, 'Rosa Bianchi', 'rosa.bianchi@example.com', 'customer', 'active', '2024-11-30'),
  (19, 'Sam Smith', 'sam.smith@example.com', 'customer', 'active', '2024-12-23'),
  (20, 'Tomasz Nowak', 'tomasz.nowak@example.com', 'customer', 'active', '2025-01-06'),
  (21, 'Uma Iyer', 'uma.iyer@example.com', 'customer', 'active', '2025-01-22'),
  (22, 'Viktor Horvat', 'viktor.horvat@example.com', 'customer', 'suspended', '2025-02-09'),
  (23, 'Wanjiru Kamau', 'wanjiru.kamau@example.com', 'support', 'active', '2025-03-01'),
  (24, 'Xavier Dubois', 'xavier.dubois@example.com', 'customer', 'active', '2025-03-23'),
  (25, 'Yara Nasser', 'yara.nasser@example.com', 'customer', 'active', '2025-04-16'),
  (26, 'Zoë de Vries', 'zoe.devries@example.com', 'customer', 'active', '2025-05-01'),
  (27, 'Aaron Clarke', 'aaron.clarke@example.com', 'customer', 'active', '2025-05-18'),
  (28, 'Beatriz Lima', 'beatriz.lima@example.com', 'customer', 'inactive', '2025-06-06'),
  (29, 'Chidi Eze', 'chidi.eze@example.com', 'customer', 'active', '2025-06-27'),
  (30, 'Dana Novak', 'dana.novak@example.com', 'customer', 'active', '2025-07-20'),
  (31, 'Emre Kaya', 'emre.kaya@example.com', 'customer', 'active', '2025-08-03'),
  (32, 'Freya Olsen', 'freya.olsen@example.com', 'customer', 'active', '2025-08-19'),
  (33, 'Gustavo Reyes', 'gustavo.reyes@example.com', 'customer', 'suspended', '2025-09-06'),
  (34, 'Hana Kim', 'hana.kim@example.com', 'customer', 'inactive', '2025-09-26'),
  (35, 'Ivan Sokolov', 'ivan.sokolov@example.com', 'customer', 'active', '2025-10-18'),
  (36, 'Julia Fischer', 'julia.fischer@example.com', 'customer', 'active', '2025-11-11'),
  (37, 'Kofi Mensah', 'kofi.mensah@example.com', 'customer', 'active', '2025-11-26'),
  (38, 'Lena Virtanen', 'lena.virtanen@example.com', 'customer', 'active', '2025-12-13'),
  (39, 'Mateo Rossi', 'mateo.rossi@example.com', 'customer', 'active', '2026-01-01'),
  (40, 'Nora Walsh', 'nora.walsh@example.com', 'customer', 'inactive', '2026-01-22'),
  (41, 'Omar Farouk', 'omar.farouk@example.com', 'customer', 'active', '2026-02-14'),
  (42, 'Priya Shah', 'priya.shah@example.com', 'customer', 'active', '2026-02-28'),
  (43, 'Ravi Menon', 'ravi.menon@example.com', 'customer', 'active', '2026-03-16'),
  (44, 'Sofia Costa', 'sofia.costa@example.com', 'customer', 'suspended', '2026-04-03'),
  (45, 'Theo Martin', 'theo.martin@example.com', 'customer', 'active', '2026-04-23'),
  (46, 'Ulla Niemi', 'ulla.niemi@example.com', 'customer', 'inactive', '2026-05-15'),
  (47, 'Vera Kovacs', 'vera.kovacs@example.com', 'customer', 'active', '2026-06-08'),
  (48, 'Will Turner', 'will.turner@example.com', 'customer', 'active', '2026-06-23');
