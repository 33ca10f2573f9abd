-- +goose Up
ALTER TABLE platform.queue ADD span bytea;
