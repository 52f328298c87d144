-- +goose Up

-- Trigrams are of no use for a word of two letters or, in many locales, for one that is not in ASCII.
-- +goose StatementBegin
CREATE FUNCTION letter_pairs(words text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1000 AS $$
DECLARE
    letters text[] := string_to_array(words, NULL);
    pairs   text[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(letters) - 1 LOOP
        pairs[i] := letters[i] || letters[i + 1];
    END LOOP;
    RETURN pairs;
END $$;
-- +goose StatementEnd
CREATE INDEX catalog_entries_by_pair ON catalog_entries USING gin (letter_pairs(search));
ANALYZE catalog_entries;
