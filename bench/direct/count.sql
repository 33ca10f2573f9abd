-- Counts a request's events and returns what each listed article's hot score gains. As one statement
-- it is one transaction, and holds its locks over no round trip. Every insert is sorted, so that
-- concurrent requests cannot deadlock.
WITH events AS (
    -- Of several events with one key, the newest decides.
    SELECT DISTINCT ON (key) key, article, col, micros, turn, (micros / 900000000)::int AS quarter
    FROM unnest($1::text[], $2::int2[], $3::int8[], $4::uuid[], $5::int2[]) AS e (article, col, micros, key, turn)
    ORDER BY key, micros DESC
), fresh AS (
    INSERT INTO seen SELECT key FROM events WHERE turn = 0
    ON CONFLICT DO NOTHING RETURNING key
), turned AS (
    INSERT INTO states AS s SELECT key, micros, CASE turn WHEN 1 THEN quarter END FROM events WHERE turn <> 0
    ON CONFLICT (key) DO UPDATE SET newest = excluded.newest, was_added = s.added,
        added = CASE WHEN excluded.added IS NOT NULL THEN coalesce(s.added, excluded.added) END
    WHERE excluded.newest >= s.newest
    RETURNING key, added, was_added
), deltas AS (
    SELECT article COLLATE "C", coalesce(c.quarter, e.quarter) AS quarter,
        sum(n * (col = 0)::int) AS v, sum(n * (col = 1)::int) AS l, sum(n * (col = 2)::int) AS m,
        sum(n * (col = 3)::int) AS c, sum(n * (col = 4)::int) AS s
    FROM (
        SELECT key, NULL::int, 1 FROM fresh
        UNION ALL
        SELECT key, coalesce(added, was_added), CASE WHEN added IS NULL THEN -1 ELSE 1 END
        FROM turned WHERE (added IS NULL) <> (was_added IS NULL)
    ) AS c (key, quarter, n) JOIN events e USING (key)
    GROUP BY 1, 2
), to_quarters AS (
    INSERT INTO quarters AS t SELECT quarter, article, v, l, m, c, s FROM deltas ORDER BY 2, 1
    ON CONFLICT (period, article) DO UPDATE SET views = t.views + excluded.views, likes = t.likes + excluded.likes,
        comments = t.comments + excluded.comments, collections = t.collections + excluded.collections, shares = t.shares + excluded.shares
), to_days AS (
    INSERT INTO days AS t SELECT quarter / 96, article, sum(v), sum(l), sum(m), sum(c), sum(s) FROM deltas GROUP BY 2, 1 ORDER BY 2, 1
    ON CONFLICT (period, article) DO UPDATE SET views = t.views + excluded.views, likes = t.likes + excluded.likes,
        comments = t.comments + excluded.comments, collections = t.collections + excluded.collections, shares = t.shares + excluded.shares
), to_totals AS (
    INSERT INTO totals AS t SELECT 0, article, sum(v), sum(l), sum(m), sum(c), sum(s) FROM deltas GROUP BY 2 ORDER BY 2
    ON CONFLICT (period, article) DO UPDATE SET views = t.views + excluded.views, likes = t.likes + excluded.likes,
        comments = t.comments + excluded.comments, collections = t.collections + excluded.collections, shares = t.shares + excluded.shares
)
SELECT article, channel,
    ((v + 3*l + 5*m + 8*c + 5*s) * CASE quarter / 96 WHEN extract(epoch FROM now())::int8 / 86400 THEN 3 ELSE 1 END)::float8
FROM deltas JOIN articles ON id = article
WHERE published_at > now() - interval '120 hours'
