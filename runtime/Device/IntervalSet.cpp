//===- IntervalSet.cpp - Sets of host addresses ---------------------------===//

#include "Device/IntervalSet.h"

using namespace nurt;

std::vector<Interval>::const_iterator
IntervalSet::findAfter(uintptr_t address) const {
  return std::ranges::upper_bound(members, address, {}, &Interval::end);
}

void IntervalSet::add(Interval interval) {
  if (interval.empty())
    return;
  auto first =
      std::ranges::lower_bound(members, interval.begin, {}, &Interval::end);
  if (first != members.end() && first->contains(interval))
    return;
  auto last = first;
  for (; last != members.end() && last->begin <= interval.end; ++last)
    interval = interval.hull(*last);
  members.insert(members.erase(first, last), interval);
}

void IntervalSet::remove(Interval interval) {
  if (!overlaps(interval))
    return;
  auto first = findAfter(interval.begin), last = first;
  while (last != members.end() && last->begin < interval.end)
    ++last;
  Interval below = {first->begin, interval.begin};
  Interval above = {interval.end, std::prev(last)->end};
  members.erase(first, last);
  add(below);
  add(above);
}

std::vector<Interval> IntervalSet::getPresent(Interval interval) const {
  std::vector<Interval> parts;
  for (auto member = findAfter(interval.begin);
       member != members.end() && member->overlaps(interval); ++member)
    parts.push_back(member->intersect(interval));
  return parts;
}

std::vector<Interval> IntervalSet::getAbsent(Interval interval) const {
  std::vector<Interval> parts;
  for (auto member = findAfter(interval.begin);
       member != members.end() && member->overlaps(interval); ++member) {
    if (interval.begin < member->begin)
      parts.push_back({interval.begin, member->begin});
    interval.begin = member->end;
  }
  if (!interval.empty())
    parts.push_back(interval);
  return parts;
}

bool IntervalSet::overlaps(Interval interval) const {
  auto member = findAfter(interval.begin);
  return member != members.end() && member->overlaps(interval);
}

bool IntervalSet::contains(Interval interval) const {
  auto member = findAfter(interval.begin);
  return interval.empty() ||
         (member != members.end() && member->contains(interval));
}
