#pragma once

#include <string>

namespace vitrine::cli {

/// Makes a closed pipe or a file size limit an error rather than a death, raises the limit on open files as
/// far as it goes, and sends the log to standard error, from warnings up.
void prepare_process();

/// `level` is a `log_level` setting.
void set_log_level(const std::string& level);

/// Empty if the variable is not set.
std::string environment_value(const char* name);

/// From now on SIGTERM and SIGINT wait to be taken. Call it before any thread starts.
void hold_stop_signals();

/// Takes a held signal, waiting for one if need be.
void await_stop_signal();

/// Whether a held signal is waiting.
bool stop_signal_arrived();

/// Undoes `hold_stop_signals`, so a signal that is waiting ends the process.
void release_stop_signals();

}  // namespace vitrine::cli
