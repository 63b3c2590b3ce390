export const title = ""; export const needs = {};
