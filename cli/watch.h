// Watches passes as they run, for --verify-each, --print-after, --time-report and --html-report.
#pragma once

#include "cli.h"

typedef struct {
  const char **at;
  size_t count;
} Names;

typedef struct {
  bool verify_each, time_report;
  Names print_after;
  const char *html_report; // a path
  Color color;
} WatchSettings;

typedef struct Watch Watch;

// Null if the settings ask for nothing; the other functions take that too.
Watch *watch_create(const WatchSettings *settings);
void watch_passes(Watch *watch, Document *document);

// Times a stage. The time of a stage within another counts for the inner one alone.
void watch_enter(Watch *watch, const char *stage);
void watch_leave(Watch *watch, bool changed);

// Writes the page of --html-report, if it was asked for.
Status watch_write_report(Watch *watch);

// Prints the time report, if it was asked for, and frees the watch.
void watch_finish(Watch *watch);
