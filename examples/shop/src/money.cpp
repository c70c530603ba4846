#include "shop.h"

int percentOf(int Amount, int Percent) {
  int Cents = Amount * Percent;
  return (Cents + 50) / 100;
}

std::string formatPrice(int Cents) {
  std::string Fraction = std::to_string(100 + Cents % 100).substr(1);
  return "$" + std::to_string(Cents / 100) + "." + Fraction;
}
