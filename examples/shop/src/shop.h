#pragma once

#include <string>
#include <vector>

/// Rounded to the nearest cent.
int percentOf(int Amount, int Percent);
std::string formatPrice(int Cents);

class Cart {
public:
  void add(int Price) { Prices.push_back(Price); }
  int subtotal() const;
  int total(int TaxPercent) const;

private:
  std::vector<int> Prices;
};
