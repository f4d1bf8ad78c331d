#pragma once

#include "model/analysis/diagnosis/investigation.h"

// One function for each kind of finding. They run in this order, and each sees what those before it have left.
namespace wideshot {

void findStartup(Investigation &run);
// It also traces the waits back to their causes, and so fills Investigation::delays.
void findLateStart(Investigation &run);
void findStalledMessages(Investigation &run);
void findLongTails(Investigation &run);
void findUnevenTeams(Investigation &run);
void findStragglers(Investigation &run);
void findImbalances(Investigation &run);
void findSerialRegions(Investigation &run);
void findBlockingSyncs(Investigation &run);
void findHostBound(Investigation &run);
// In place of them all, for a scope that holds nothing of the hosts.
void findLateDevice(Investigation &run);

// What the findings come to, and what is known about the rest.
[[nodiscard]] std::string verdictOf(const Investigation &run, const Diagnosis &diagnosis);

// Of the budget.
constexpr double leastFindingShare = 0.01;
constexpr double leastDelayShare = 0.05;
constexpr std::size_t mostFindingsOfKind = 3;

} // namespace wideshot
